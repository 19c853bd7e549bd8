#include "trace/import/bare_kernels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "isa/checks.hpp"

namespace gpusim {
namespace {

std::uint64_t linear_place(const BareRow::Coordinates& place, const BareRow::Coordinates& size) {
  return (place[2] * size[1] + place[1]) * size[0] + place[0];
}

/// Makes `size` hold `place`, and be at least `stated`.
void widen(BareRow::Coordinates& size, const BareRow::Coordinates& place,
           const BareRow::Coordinates& stated) {
  for (std::size_t axis = 0; axis < size.size(); ++axis) {
    size[axis] = std::max({size[axis], place[axis] + 1, stated[axis]});
  }
}

void check_volume(const BareRow::Coordinates& size, std::uint64_t most, std::string_view what) {
  if (size[0] * size[1] * size[2] > most) {
    throw InputError(fmt::format("the rows so far need {} x {} x {} {}, and the limit is {}",
                                 size[0], size[1], size[2], what, with_thousands(most)));
  }
}

}  // namespace

void BareKernels::add(const BareRow& row, std::string_view kernel) {
  if (row.kind.role == AccessRole::Fetch) {
    ++fetches_;
    return;
  }
  if (!grouper_ || kernel != kernel_) {
    finish_kernel();
    kernel_ = kernel;
    grouper_.emplace(trace_, kernel_, options_);
  }
  if (has_dimensions_) {
    widen_sizes(row.place);
    held_.push_back(row);
  } else {
    add_accesses(row);
  }
}

void BareKernels::finish() {
  finish_kernel();
  if (fetches_ > 0) {
    trace_.add_note({.text = fmt::format("Instruction fetches were left out: {}.",
                                         count_of(fetches_, "line"))});
  }
  if (split_rows_ > 0) {
    trace_.add_note(
        {.text = fmt::format("A lane accesses 1, 2, 4, 8, 16 or 32 bytes, so other widths were "
                             "split into several accesses: {}.",
                             count_of(split_rows_, "line"))});
  }
}

void BareKernels::widen_sizes(const BareRow::Place& place) {
  widen(grid_size_, place.block.value_or(BareRow::Coordinates{}), {});
  check_volume(grid_size_, kMostBareBlocks, "blocks in the grid");
  widen(block_size_, place.thread.value_or(BareRow::Coordinates{}), place.block_size);
  check_volume(block_size_, (place.block ? kMostBareWarpsInBlock : kMostBareBlocks) * kWarpSize,
               "threads in a block");
}

void BareKernels::finish_kernel() {
  if (!grouper_) {
    return;
  }
  for (Spool<BareRow>::Cursor rows(held_, 0, held_.size()); !rows.done(); rows.advance()) {
    add_accesses(rows.item());
  }
  if (block_size_[1] * block_size_[2] > 1) {
    grouper_->add_assumption(fmt::format("a block is {} x {} x {} threads (blockDim.x, blockDim.y)",
                                         block_size_[0], block_size_[1], block_size_[2]));
  }
  grouper_->finish();
  held_.clear();
  grid_size_ = block_size_ = {};
}

BareAccess BareKernels::place_of(const BareRow::Place& place) const {
  BareAccess access;
  std::optional<std::uint64_t> warp = place.warp;
  if (place.thread) {
    const std::uint64_t thread = linear_place(*place.thread, block_size_);
    warp = warp.value_or(thread / kWarpSize);
    access.lane = thread % kWarpSize;
  }
  if (place.lane) {
    access.lane = *place.lane;
  }
  if (place.block) {
    access.warp = {linear_place(*place.block, grid_size_),
                   static_cast<std::uint32_t>(warp.value_or(0))};
  } else if (warp) {
    access.warp = {*warp / AccessGrouper::kWarpsPerBlock,
                   static_cast<std::uint32_t>(*warp % AccessGrouper::kWarpsPerBlock)};
  }
  return access;
}

void BareKernels::add_accesses(const BareRow& row) {
  BareAccess access = place_of(row.place);
  access.kind = row.kind;
  access.address = row.address;
  add_in_pieces(access, row);
  if (row.written) {
    access.kind.operation = Operation::Store;
    access.kind.role = AccessRole::Plain;
    access.address = *row.written;
    add_in_pieces(access, row);
  }
  split_rows_ += row.bytes && (*row.bytes > kMaxAccessBytes || !std::has_single_bit(*row.bytes));
}

void BareKernels::add_in_pieces(BareAccess access, const BareRow& row) {
  std::uint64_t left = row.bytes.value_or(0);
  do {
    const std::uint64_t piece = std::min<std::uint64_t>(std::bit_floor(left), kMaxAccessBytes);
    if (row.bytes) {
      access.kind.bytes = static_cast<std::uint8_t>(piece);
    }
    row.stride ? grouper_->add_strided(access, *row.stride, row.mask) : grouper_->add(access);
    access.address += piece;
    left -= piece;
  } while (left > 0);
}

}  // namespace gpusim
