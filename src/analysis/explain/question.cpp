#include "explain/question.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/bits.hpp"
#include "base/text.hpp"
#include "base/thousands.hpp"
#include "explain/layouts.hpp"
#include "explain/warp_access.hpp"
#include "gpusim/error.hpp"

namespace gpusim::explain {

unsigned warp_count(const AccessQuestion& question) {
  return static_cast<unsigned>(divide_up<std::uint64_t>(question.block.volume(), kWarpSize));
}

Dim3 grid_of(const AccessQuestion& question) {
  const Dim3& index = question.block_index;
  return question.grid.value_or(Dim3{index.x + 1, index.y + 1, index.z + 1});
}

void check_question(const AccessQuestion& question) {
  const Dim3& block = question.block;
  constexpr std::uint32_t kMostThreads = 1024;
  if (std::max({block.x, block.y, block.z}) > kMostThreads || block.volume() > kMostThreads) {
    throw InputError(fmt::format("a block has at most {} threads, not {}x{}x{}", kMostThreads,
                                 block.x, block.y, block.z));
  }
  if (question.warp >= warp_count(question)) {
    throw InputError(fmt::format("there is no warp {} in a block of {}", question.warp,
                                 count_of(block.volume(), "thread")));
  }
  const Dim3& block_index = question.block_index;
  const Dim3 grid = grid_of(question);
  if (block_index.x >= grid.x || block_index.y >= grid.y || block_index.z >= grid.z) {
    throw InputError(fmt::format("there is no block {},{},{} in a grid of {}x{}x{}", block_index.x,
                                 block_index.y, block_index.z, grid.x, grid.y, grid.z));
  }
  if (question.lane_indices.lower_bound(kWarpSize) != question.lane_indices.end()) {
    throw InputError(fmt::format("a warp has no lane {}", question.lane_indices.rbegin()->first));
  }
  const Space space = space_named(question.space);
  const BankAccess kind = kind_named(question.kind);
  check_swizzle(question.swizzle);
  if (question.swizzle != 0 && space != Space::Shared) {
    throw InputError(fmt::format("the TMA swizzles shared memory, not {} memory", name_of(space)));
  }
  const bool allowed =
      kind == BankAccess::Load || space == Space::Shared ||
      (kind == BankAccess::Store && (space == Space::Global || space == Space::Local)) ||
      (kind == BankAccess::Atomic && space == Space::Global);
  if (!allowed) {
    throw InputError(fmt::format("{} memory takes no {}", name_of(space), name_of(kind)));
  }
}

Dim3 parse_shape(std::string_view text, std::string_view what, std::uint32_t least) {
  constexpr std::uint64_t kMost = 0x7fffffff;
  if (has_thousands_comma(text)) {
    throw InputError(
        fmt::format("{} could be one number or two; write {} with no separator or no leading zero",
                    quote(text), what));
  }
  std::string plain = to_lower(text);
  std::replace(plain.begin(), plain.end(), 'x', ',');
  const std::vector<std::string_view> pieces = split(plain, ',');
  std::array<std::uint32_t, 3> sizes = {least, least, least};
  for (std::size_t place = 0; place < pieces.size(); ++place) {
    const auto size = parse_unsigned(pieces[place]);
    if (place >= sizes.size() || !size || *size < least || *size > kMost) {
      throw InputError(
          fmt::format("{} takes X[,Y,Z], whole numbers from {}, not {}", what, least, quote(text)));
    }
    sizes[place] = static_cast<std::uint32_t>(*size);
  }
  return {sizes[0], sizes[1], sizes[2]};
}

}  // namespace gpusim::explain
