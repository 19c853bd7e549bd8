#include "emulate/execute/on_chip.hpp"

#include "base/bits.hpp"

namespace gpusim::ptx {

Buffer& OnChipSpace::place(const std::string& name, Word size, Word alignment) {
  constexpr std::size_t kMostVariables = 1000;
  const Word offset = round_up(used_bytes_, alignment);
  if (size > kRoom || offset + size > kRoom) {
    refuse_size(name, size, used_bytes_, kRoom);
  }
  if (variables_.size() == kMostVariables) {
    refuse_count(name, kMostVariables);
  }
  const Address start = ranges_.start_of(variables_.size()) + kRoom + offset;
  used_bytes_ = offset + size;
  ranges_.owners.push_back(&variables_.emplace_back(Buffer{name, start, size, offset}));
  return variables_.back();
}

}  // namespace gpusim::ptx
