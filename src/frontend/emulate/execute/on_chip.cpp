#include "emulate/execute/on_chip.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::ptx {

Buffer& OnChipSpace::place(const std::string& name, Word size, Word alignment) {
  constexpr std::size_t kMostVariables = 1000;
  const Word offset = round_up(used_bytes_, alignment);
  if (size > kRoom || offset + size > kRoom) {
    throw InputError(fmt::format("there is no room for the {} of {}: {} of {} are left",
                                 count_of(size, "byte"), quote(name),
                                 with_thousands(kRoom - used_bytes_), with_thousands(kRoom)));
  }
  if (variables_.size() == kMostVariables) {
    throw InputError(fmt::format("there is no room for {}: one kind of memory holds {} at most",
                                 quote(name), count_of(kMostVariables, "buffer")));
  }
  const Address start = ranges_.start_of(variables_.size()) + kRoom + offset;
  used_bytes_ = offset + size;
  ranges_.owners.push_back(&variables_.emplace_back(Buffer{name, start, size, offset}));
  return variables_.back();
}

}  // namespace gpusim::ptx
