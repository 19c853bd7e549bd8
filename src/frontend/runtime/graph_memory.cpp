#include "runtime/graph_memory.hpp"

#include <algorithm>

#include "base/bits.hpp"
#include "runtime/device.hpp"
#include "runtime/graph.hpp"

namespace gpusim::runtime {
namespace {

/// The driver maps memory for graphs by this much at a time.
constexpr Word kGraphMemoryStep = Word{32} << 20;

/// As cudaGraphMemAttributeType.
enum GraphMemoryAttribute : int { UsedNow, UsedAtMost, ReservedNow, ReservedAtMost };

GraphMemory& graph_memory_of(Call& call, int device) {
  require(device == 0, Status::InvalidDevice);
  return call.device.part<GraphMemory>();
}

void get_graph_memory(Call& call, int device, int attribute, Out<Word> bytes) {
  GraphMemory& memory = graph_memory_of(call, device);
  require(attribute >= UsedNow && attribute <= ReservedAtMost);
  const bool is_mark = attribute == UsedAtMost || attribute == ReservedAtMost;
  bytes = is_mark ? memory.largest_footprint(attribute == ReservedAtMost) : memory.footprint();
}

/// A high-water mark can only be reset.
void set_graph_memory(Call& call, int device, int attribute, Word bytes) {
  GraphMemory& memory = graph_memory_of(call, device);
  require((attribute == UsedAtMost || attribute == ReservedAtMost) && bytes == 0);
  memory.largest_footprint(attribute == ReservedAtMost) = memory.footprint();
}

}  // namespace

GraphMemory::~GraphMemory() {
  for (const auto& [pointer, allocation] : allocations_) {
    device_.allocations.find(pointer)->free_instead = nullptr;
  }
}

std::shared_ptr<GraphAllocation> GraphMemory::adopt(Word pointer) {
  Allocation& allocation = *device_.allocations.find(pointer);
  auto adopted =
      std::make_shared<GraphAllocation>(GraphAllocation{pointer, allocation.buffer->size});
  allocation.pool = 0;
  allocation.free_instead = [this, freed = adopted.get()] { free(*freed); };
  return allocations_[pointer] = std::move(adopted);
}

std::shared_ptr<GraphAllocation> GraphMemory::search(Word pointer) const {
  const auto found = allocations_.find(pointer);
  return found != allocations_.end() ? found->second : nullptr;
}

void GraphMemory::release_unused() {
  std::erase_if(allocations_, [this](const auto& entry) {
    const bool is_unused = !entry.second->is_live && entry.second.use_count() == 1;
    if (is_unused) {
      device_.allocations.release(*device_.allocations.find(entry.first), "");
    }
    return is_unused;
  });
}

void GraphMemory::allocate(GraphAllocation& allocation, const Origin& origin) {
  allocation.is_live = true;
  live_bytes_ += allocation.bytes;
  footprint_ = std::max(footprint_, round_up(live_bytes_, kGraphMemoryStep));
  largest_used_ = std::max(largest_used_, footprint_);
  largest_reserved_ = std::max(largest_reserved_, footprint_);
  execute(device_, device_.streams.legacy(), {AllocateWork{allocation.pointer}, origin});
}

void GraphMemory::free(GraphAllocation& allocation) {
  const ptx::Buffer& buffer = *device_.allocations.nearest(allocation.pointer);
  if (!allocation.is_live) {
    throw CudaError(Status::InvalidValue, "frees " + describe(buffer) +
                                              ", which its graph has not allocated since it was "
                                              "last freed");
  }
  allocation.is_live = false;
  live_bytes_ -= allocation.bytes;
  device_.recorder.add({.kind = Event::Kind::Free, .address = buffer.traced_start});
}

void GraphMemory::trim() {
  footprint_ = round_up(live_bytes_, kGraphMemoryStep);
}

void add_graph_memory_calls(Api& api) {
  api.add("get graph memory", get_graph_memory);
  api.add("set graph memory", set_graph_memory);
  api.add(
      "trim graph memory", +[](Call& call, int device) { graph_memory_of(call, device).trim(); });
}

}  // namespace gpusim::runtime
