#include "device/memory_system.hpp"

#include "dram/dram_channel.hpp"
#include "l2/l2_slice.hpp"
#include "rules/gpcs.hpp"
#include "translation/mmu.hpp"

namespace gpusim {

MemorySystem::MemorySystem(const GpuConfig& gpu, GpuParts& parts) : crossbar_(gpu) {
  Crossbar::Inboxes& inboxes = crossbar_.inboxes();
  const Time crossing = crossbar_.crossing();
  for (std::uint32_t index = 0; index < crossbar_.gpc_count(); ++index) {
    const PartTiming timing{Phase::Replies, crossing + crossing / 2};
    inboxes.gpcs.push_back(&parts.add<GpcPort>(timing, gpu, crossbar_).replies());
  }

  inboxes.mmu = &parts.add<Mmu>({Phase::Detours, crossing / 2}, gpu, crossbar_).requests();

  // The two slices at the ends of a link are peers.
  const std::uint32_t per_partition = gpu.l2.slices / gpu.l2.partitions;
  inboxes.slices.resize(gpu.l2.slices);
  slices_.resize(gpu.l2.slices);
  for (std::uint32_t first = 0; first < per_partition; ++first) {
    for (std::uint32_t index = first; index < gpu.l2.slices; index += per_partition) {
      const PartTiming timing{Phase::Requests, crossing,
                              index == first ? 0 : crossbar_.link_latency()};
      slices_[index] = &parts.add<L2Slice>(timing, gpu, crossbar_, index);
      inboxes.slices[index] = slices_[index]->inboxes();
    }
  }

  for (std::uint32_t index = 0; index < gpu.dram.channels; ++index) {
    const PartTiming timing{Phase::Memories, crossing - crossbar_.dram_latency()};
    inboxes.channels.push_back(&parts.add<DramChannel>(timing, gpu, crossbar_, index).requests());
  }
  for (std::uint32_t sm = 0; sm < gpu.sm.count; ++sm) {
    partitions_.push_back(partition_of(sm, gpu));
  }
}

void MemorySystem::leave_dirty(std::uint64_t bytes) {
  constexpr Line kFirstLine = (Address{3} << 61) / kLineBytes;
  for (Line line = kFirstLine; line < kFirstLine + bytes / kLineBytes; ++line) {
    slices_[crossbar_.home_slice(line)]->start_dirty(line);
  }
}

MemorySystem::WarmedRoute MemorySystem::route_of(const Request& request) const {
  const AddressMap& map = crossbar_.map();
  const AddressMap::Location home = map.home(request.line);
  const std::uint32_t partition = partitions_[request.sender];
  const auto [slice, index] = map.slice(home, partition);
  const std::size_t half = slices_.size() / 2;
  const SliceAddress at_home = map.in_slice(index, /*remote=*/false);
  return {slices_[slice], slices_[slice < half ? slice + half : slice - half],
          home.place == partition ? at_home : map.in_slice(index, /*remote=*/true), at_home};
}

/// The routes come first, so that the host can prefetch every set at once.
void MemorySystem::warm(std::span<const Request> requests, LaunchId user) {
  routes_.clear();
  for (const Request& request : requests) {
    const WarmedRoute& route = routes_.emplace_back(route_of(request));
    route.near->host_prefetch_set(route.address);
    (route.address.remote ? route.far : route.near)->host_prefetch_set(route.at_home);
  }
  for (std::size_t place = 0; place < requests.size(); ++place) {
    const WarmedRoute& route = routes_[place];
    if (!route.near->warm(requests[place], route.address, user, /*over_link=*/false)) {
      continue;
    }
    if (route.address.remote) {
      route.far->warm(requests[place], route.at_home, user, /*over_link=*/true);
    } else {
      route.far->drop_copy({requests[place].line});
    }
  }
}

std::uint64_t MemorySystem::dirty_bytes() const {
  std::uint64_t bytes = 0;
  for (const L2Slice* slice : slices_) {
    bytes += slice->dirty_bytes();
  }
  return bytes;
}

}  // namespace gpusim
