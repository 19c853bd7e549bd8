#include "emulate/execute/first_fit.hpp"

#include "base/bits.hpp"

namespace gpusim::ptx {

std::optional<Address> FirstFit::take(alu::Word size, alu::Word alignment) {
  for (auto gap = gaps_.begin(); gap != gaps_.end(); ++gap) {
    const auto [start, end] = *gap;
    const Address aligned = round_up<Address>(start, alignment);
    if (aligned >= end || end - aligned < size) {
      continue;
    }
    gaps_.erase(gap);
    if (aligned > start) {
      gaps_.emplace(start, aligned);
    }
    if (aligned + size < end) {
      gaps_.emplace(aligned + size, end);
    }
    return aligned;
  }
  return std::nullopt;
}

void FirstFit::give_back(Address start, alu::Word size) {
  Address end = start + size;
  if (const auto after = gaps_.find(end); after != gaps_.end()) {
    end = after->second;
    gaps_.erase(after);
  }
  const auto next = gaps_.lower_bound(start);
  if (next != gaps_.begin() && std::prev(next)->second == start) {
    std::prev(next)->second = end;
  } else {
    gaps_.emplace(start, end);
  }
}

}  // namespace gpusim::ptx
