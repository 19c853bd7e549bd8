#include "sm/l1_tags.hpp"

#include <algorithm>

namespace gpusim {
namespace {

/// With fewer sets, the nearest prime could change the capacity too much.
constexpr std::uint32_t kFewestPrimeSets = 32;

bool is_prime(std::uint32_t number) {
  for (std::uint32_t divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) {
      return false;
    }
  }
  return true;
}

std::uint32_t nearest_prime(std::uint32_t number) {
  std::uint32_t distance = 0;
  while (!is_prime(number - distance) && !is_prime(number + distance)) {
    ++distance;
  }
  return is_prime(number + distance) ? number + distance : number - distance;
}

}  // namespace

void L1Tags::resize(std::uint64_t bytes, std::uint32_t ways) {
  const auto count =
      static_cast<std::uint32_t>(std::max<std::uint64_t>(1, bytes / kLineBytes / ways));
  has_prime_sets_ = count >= kFewestPrimeSets;
  reset(has_prime_sets_ ? nearest_prime(count) : count, ways);
}

}  // namespace gpusim
