#pragma once

#include <vector>

#include "base/bits.hpp"
#include "policy/cache.hpp"

namespace gpusim::policy {

/// Keeps what is read only once out of the cache, at the price of reading the rest twice.
class SecondMiss final : public Allocation {
 public:
  static constexpr std::string_view kSummary =
      "A read takes a line only if that line has missed lately";
  static constexpr std::array kParameters{
      Parameter{"entries", 4096, 1, 1 << 18, "Missed lines that an L1 or a slice remembers"}};

  explicit SecondMiss(const Setup& setup) : missed_(setup.whole("entries"), kNoLine) {}

  bool allocates(const RequestView& request) const override {
    return request.kind != RequestKind::Read || missed_[place_of(request.line)] == request.line;
  }

  void bypassed(const RequestView& request) override {
    missed_[place_of(request.line)] = request.line;
  }

 private:
  static constexpr std::uint64_t kNoLine = ~std::uint64_t{0};

  std::size_t place_of(std::uint64_t line) const { return (scramble(line) >> 32) % missed_.size(); }

  std::vector<std::uint64_t> missed_;
};

}  // namespace gpusim::policy
