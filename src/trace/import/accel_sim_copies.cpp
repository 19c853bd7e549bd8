#include "trace/import/accel_sim_copies.hpp"

#include <algorithm>
#include <span>

#include "isa/checks.hpp"

namespace gpusim {
namespace {

constexpr std::uint32_t kLongestBoxSide = 256;
constexpr unsigned kListedMode = 3;
constexpr unsigned kDeltaMode = 4;
/// Tiles that start within this distance share a map, and differ in their first coordinate.
constexpr Address kMapReach = Address{1} << 30;

using Stretches = std::span<const ListedCopy::Stretch>;

void add_element(std::vector<ListedCopy::Stretch>& stretches, Address address,
                 std::uint32_t bytes) {
  if (stretches.empty() || stretches.back().address + stretches.back().bytes != address) {
    stretches.push_back({address, 0});
  }
  stretches.back().bytes += bytes;
}

/// The smallest element with which a row fits a box; 0 if there is none.
unsigned element_for(const ListedCopy::Stretch& row) {
  for (unsigned bytes = 1; bytes <= kMaxAccessBytes && row.bytes % bytes == 0; bytes *= 2) {
    if (row.bytes / bytes <= kLongestBoxSide) {
      return bytes;
    }
  }
  return 0;
}

/// How many of the first stretches are the rows of one tile.
std::size_t rows_of_first_tile(Stretches rows) {
  const std::size_t most = std::min<std::size_t>(rows.size(), kLongestBoxSide);
  std::size_t count = 1;
  while (count < most && element_for(rows[0]) != 0 && rows[count].bytes == rows[0].bytes &&
         rows[count].address - rows[count - 1].address == rows[1].address - rows[0].address) {
    ++count;
  }
  return count;
}

BulkCopy copy_of_rows(Stretches rows, BulkCopy copy, KernelWriter& kernel) {
  const ListedCopy::Stretch& first = rows.front();
  if (rows.size() == 1) {
    copy.address = first.address;
    copy.bytes = first.bytes;
    return copy;
  }
  const unsigned element = element_for(first);
  const Address column = first.address % kMapReach / element;
  const auto count = static_cast<std::uint32_t>(rows.size());
  copy.coordinates[0] = static_cast<std::int32_t>(column);
  copy.map = kernel.add_tensor_map({.address = first.address - column * element,
                                    .rank = 2,
                                    .element_bytes = static_cast<std::uint8_t>(element),
                                    .sizes = {2 * kMapReach, count, 1, 1, 1},
                                    .strides = {0, rows[1].address - first.address},
                                    .box = {first.bytes / element, count, 1, 1, 1}});
  return copy;
}

/// Tiles that lie wholly outside a tensor, so that a load only fills them.
void add_fills(std::uint32_t bytes, BulkCopy copy, KernelWriter& kernel,
               std::vector<BulkCopy>& copies) {
  copy.coordinates[0] = 1;
  while (bytes > 0) {
    const std::uint32_t row = std::min(bytes, kLongestBoxSide);
    const std::uint32_t rows = std::min(bytes / row, kLongestBoxSide);
    copy.map = kernel.add_tensor_map({.rank = 2, .box = {row, rows, 1, 1, 1}});
    copies.push_back(copy);
    bytes -= row * rows;
  }
}

}  // namespace

ListedCopy read_listed_copy(Tokens& tokens, unsigned element_bytes) {
  ListedCopy copy{.mbarrier = static_cast<std::uint32_t>(tokens.hex("an mbarrier's address"))};
  if (tokens.decimal("a multicast flag", 1) == 1) {
    copy.multicast = static_cast<std::uint16_t>(tokens.hex("a mask of blocks", 4));
  }
  const std::uint32_t bytes = tokens.decimal("a count of bytes up to 1 MiB", kMaxBulkBytes);
  copy.filled_bytes = tokens.decimal("the part of those bytes that is out of bounds", bytes);
  copy.bytes = bytes - copy.filled_bytes;
  const Tokens at_mode = tokens;
  const unsigned mode = tokens.decimal("an address mode of 3 or 4");
  if (mode != kListedMode && mode != kDeltaMode) {
    at_mode.expected("an address mode of 3 or 4");
  }
  Address address = mode == kDeltaMode ? tokens.hex("an address") : 0;
  // The count may include the elements that are out of bounds, which are not listed.
  const std::uint32_t count =
      std::min(tokens.decimal("a count of addresses"), copy.bytes / std::max(element_bytes, 1U));
  for (std::uint32_t index = 0; index < count; ++index) {
    if (mode == kListedMode) {
      address = tokens.hex("an address for each element");
    } else if (index > 0) {
      address += tokens.signed_decimal("a delta for each element");
    }
    add_element(copy.stretches, address, copy.bytes / count + (index < copy.bytes % count ? 1 : 0));
  }
  return copy;
}

std::vector<BulkCopy> fit_copies(const ListedCopy& listed, const BulkCopy& pattern,
                                 KernelWriter& kernel) {
  std::vector<BulkCopy> copies;
  for (Stretches rest = listed.stretches; !rest.empty();) {
    const std::size_t count = rows_of_first_tile(rest);
    copies.push_back(copy_of_rows(rest.first(count), pattern, kernel));
    rest = rest.subspan(count);
  }
  if (pattern.kind == BulkCopy::Kind::Load) {
    add_fills(listed.filled_bytes, pattern, kernel, copies);
  }
  return copies;
}

}  // namespace gpusim
