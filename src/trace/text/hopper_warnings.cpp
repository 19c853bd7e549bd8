#include "trace/text/hopper_warnings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/bits.hpp"
#include "base/text.hpp"
#include "isa/tensor_descriptor.hpp"

namespace gpusim {
namespace {

constexpr unsigned kMbarrierBytes = 8;
constexpr unsigned kBulkAlignment = 16;
constexpr unsigned kTileAlignment = 128;

}  // namespace

void HopperWarnings::check(std::span<const TensorMap> maps, const Instruction& instruction,
                           WarpId warp, std::span<const LaneAddresses> sets) {
  if (sets[0].mask == 0) {
    return;
  }
  if (instruction.operation == Operation::BulkCopy) {
    check_copy(maps, unpack_bulk_copy(sets[0]));
  } else if (instruction.operation == Operation::WarpgroupMma) {
    multiplying_warps_ |= bit(warp.warp);
    commits_products_ |= unpack_warpgroup_mma(sets[0]).commits;
  } else if (instruction.operation == Operation::AsyncStore) {
    bytes_counted_ += std::int64_t{instruction.bytes} * std::popcount(sets[0].mask);
  } else if (instruction.operation == Operation::Mbarrier) {
    for (const unsigned lane : SetBits(sets[0].mask)) {
      const MbarrierAction action = unpack_mbarrier_action(sets[1][lane]);
      check_mbarrier(sets[0][lane]);
      bytes_expected_ += action.bytes;
      if (action.kind == MbarrierAction::Kind::Init && action.count == 0) {
        found_.try_emplace(Kind::Count, "On a GPU, an mbarrier's count is at least 1, not 0.");
      }
    }
  }
}

void HopperWarnings::check_copy(std::span<const TensorMap> maps, const BulkCopy& copy) {
  using enum BulkCopy::Kind;
  const std::uint32_t bytes = copy.moved_bytes(maps);
  maps_checked_.resize(maps.size());
  if (!copy.map) {
    check_alignment("a bulk copy's address", copy.address, kBulkAlignment);
    check_alignment("a bulk copy's size", bytes, kBulkAlignment);
  } else if (!maps_checked_[*copy.map]) {
    maps_checked_[*copy.map] = true;
    if (const auto fault = tensor_descriptor_fault({.map = maps[*copy.map]})) {
      found_.try_emplace(Kind::Map, fmt::format("CUDA would refuse the tensor map at {:#x}: {}.",
                                                maps[*copy.map].address, *fault));
    }
  }
  if (copy.kind == Prefetch) {
    return;
  }
  check_alignment(copy.map ? "a tile's shared address" : "a bulk copy's shared address",
                  offset_of(copy.shared), copy.map ? kTileAlignment : kBulkAlignment);
  const std::uint32_t target = copy.kind >= ClusterStore ? offset_of(copy.address) : 0;
  shared_end_ =
      std::max(shared_end_, std::uint64_t{std::max(offset_of(copy.shared), target)} + bytes);
  if (copy.kind == Load || copy.kind >= ClusterStore) {
    check_mbarrier(copy.mbarrier);
    bytes_counted_ += std::int64_t{bytes} * std::max(std::popcount(copy.multicast), 1);
  }
}

void HopperWarnings::check_mbarrier(Address address) {
  check_alignment("an mbarrier's address", offset_of(address), kMbarrierBytes);
  shared_end_ = std::max<std::uint64_t>(shared_end_, offset_of(address) + kMbarrierBytes);
}

void HopperWarnings::check_alignment(std::string_view what, Address value, unsigned alignment) {
  if (value % alignment != 0 && !found_.contains(Kind::Alignment)) {
    found_[Kind::Alignment] =
        fmt::format("On a GPU, {} is a multiple of {}, unlike {:#x}.", what, alignment, value);
  }
}

void HopperWarnings::add_to(KernelInfo& kernel) {
  if (shared_end_ > kernel.shared_bytes) {
    found_[Kind::Room] = fmt::format(
        "Copies and mbarriers need {} bytes of shared memory, but a block has {}, so too many "
        "blocks may share an SM. The kernel's 'shared' sets it.",
        with_thousands(shared_end_), with_thousands(kernel.shared_bytes));
  }
  if (bytes_expected_ != bytes_counted_) {
    found_[Kind::Bytes] = fmt::format(
        "The mbarriers expect {} bytes in all, but copies bring them {}, so waits end at the wrong "
        "time. A multicast counts in every block that gets it.",
        bytes_expected_, bytes_counted_);
  }
  for (unsigned warp = 0; warp < warps_per_block(kernel); ++warp) {
    const unsigned first = warp / kWarpgroupWarps * kWarpgroupWarps;
    const std::uint64_t group = multiplying_warps_ >> first & low_bits(kWarpgroupWarps);
    if (group != 0 && (multiplying_warps_ & bit(warp)) == 0) {
      found_.try_emplace(Kind::Warpgroup,
                         fmt::format("Warps {} to {} are a warpgroup, but warp {} executes no "
                                     "wgmma. Each computes only its own quarter of a product.",
                                     first, first + kWarpgroupWarps - 1, warp));
    }
  }
  if (multiplying_warps_ != 0 && !commits_products_) {
    found_[Kind::Commit] = "No wgmma is committed, so 'wgmma.wait' waits for none of them.";
  }
  for (const auto& [kind, text] : found_) {
    kernel.notes.push_back({Note::Level::Warning, text});
  }
}

}  // namespace gpusim
