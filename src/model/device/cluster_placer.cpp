#include "device/cluster_placer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim {

ClusterPlacer::ClusterPlacer(const KernelReader& kernel, const GpuConfig& gpu,
                             std::uint32_t most_blocks)
    : size_(static_cast<unsigned>(kernel.info().cluster.volume())),
      gpcs_(sms_for_clusters(gpu, size_)) {
  const KernelInfo& info = kernel.info();
  const std::uint32_t largest = std::ranges::max(gpcs_, {}, &SmRange::count).count;
  shares_sms_ = size_ > largest;
  if (size_ > largest * most_blocks) {
    throw InputError(fmt::format(
        "a cluster of kernel {} cannot fit in a GPC: it has {} blocks, and the largest GPC has {} "
        "with room for {} on each",
        quote(demangle(info.name)), size_, count_of(largest, "SM"), most_blocks));
  }

  const Dim3& shape = info.cluster;
  const Dim3 clusters{info.grid.x / shape.x, info.grid.y / shape.y, info.grid.z / shape.z};
  BlockReader reader(kernel);
  for (std::uint64_t ordinal = 0; ordinal < kernel.block_count(); ++ordinal) {
    const Dim3 place = coordinates_in(info.grid, reader.index_in_grid(ordinal));
    blocks_.push_back(
        {index_in(clusters, {place.x / shape.x, place.y / shape.y, place.z / shape.z}), ordinal,
         static_cast<std::uint8_t>(rank_in(shape, place))});
  }
  std::ranges::stable_sort(blocks_, {}, &Block::cluster);
}

std::span<const ClusterPlacer::Block> ClusterPlacer::next() const {
  const auto rest = std::span(blocks_).subspan(placed_blocks_);
  const auto end = std::ranges::find_if(
      rest, [&](const Block& block) { return block.cluster != rest.front().cluster; });
  return {rest.begin(), end};
}

/// Each block goes to the SM with most room left.
ClusterPlacer::Offer ClusterPlacer::offer_of(const SmRange& gpc,
                                             std::span<const std::uint32_t> rooms,
                                             std::size_t blocks) const {
  const auto own = rooms.subspan(gpc.first, gpc.count);
  std::vector<std::uint32_t> left(own.begin(), own.end());
  Offer offer;
  while (offer.sms.size() < blocks) {
    const auto emptiest = std::ranges::max_element(left);
    if (*emptiest == 0) {
      return {};
    }
    offer.least_room = *emptiest;
    offer.sms.push_back(static_cast<std::uint16_t>(gpc.first + (emptiest - left.begin())));
    *emptiest = shares_sms_ ? *emptiest - 1 : 0;
  }
  return offer;
}

/// The GPC with the emptiest SMs takes it, and equal ones take turns.
const ClusterPlacement* ClusterPlacer::place(std::span<const std::uint32_t> rooms) {
  const std::span<const Block> blocks = next();
  Offer best;
  const std::size_t first_gpc = next_gpc_;
  for (std::size_t turn = 0; turn < gpcs_.size(); ++turn) {
    const std::size_t gpc = (first_gpc + turn) % gpcs_.size();
    if (Offer offer = offer_of(gpcs_[gpc], rooms, blocks.size());
        offer.least_room > best.least_room) {
      best = std::move(offer);
      next_gpc_ = gpc + 1;
    }
  }
  if (best.sms.empty()) {
    return nullptr;
  }
  ClusterPlacement& placement = placements_.emplace_back();
  placement.number = blocks.front().cluster;
  placement.size = size_;
  placement.sms.fill(ClusterPlacement::kNoSm);
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    placement.sms[blocks[index].rank] = best.sms[index];
  }
  placed_blocks_ += blocks.size();
  return &placement;
}

}  // namespace gpusim
