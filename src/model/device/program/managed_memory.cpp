#include "device/program/managed_memory.hpp"

#include <algorithm>

#include "base/bits.hpp"
#include "isa/argument_checks.hpp"
#include "isa/checks.hpp"
#include "trace/kernel_walk.hpp"

namespace gpusim {
namespace {

PageRun common_pages(PageRun left, PageRun right) {
  const std::uint64_t first = std::max(left.first, right.first);
  return {first, std::max(first, std::min(left.end, right.end))};
}

bool reaches_global_memory(const Instruction& instruction) {
  const bool is_global = instruction.space == Space::Global || instruction.space == Space::Texture;
  // A prefetch instruction never faults.
  return is_global && instruction.address_sets > 0 && instruction.operation != Operation::Prefetch;
}

/// Calls `visit` with each stretch of global memory that a bulk copy loads or changes. A copy with
/// a faulty argument has none, and the SM refuses it.
template <typename Visit>
void for_each_range(const BulkCopy& copy, std::span<const TensorMap> maps, Visit visit) {
  if (copy.kind > BulkCopy::Kind::Reduce || bulk_copy_fault(copy, {maps, kMaxClusterBlocks})) {
    return;
  }
  if (!copy.map) {
    visit(copy.address, copy.bytes);
    return;
  }
  for (TileWalk walk(maps[*copy.map], copy.coordinates, copy.filter_offsets); !walk.done();
       walk.advance()) {
    visit(walk.row().address, walk.row().bytes);
  }
}

}  // namespace

void ManagedMemory::allocate(Address address, std::uint64_t bytes) {
  free(address);
  allocations_[address] = pages_of(address, bytes);
  on_host_.insert(allocations_[address]);
}

void ManagedMemory::free(Address address) {
  if (const auto freed = allocations_.extract(address)) {
    on_host_.erase(freed.mapped());
  }
}

bool ManagedMemory::manages(Address address, std::uint64_t bytes) const {
  return std::ranges::any_of(allocations_, [&](const auto& allocation) {
    const PageRun common = common_pages(allocation.second, pages_of(address, bytes));
    return common.first < common.end;
  });
}

std::uint64_t ManagedMemory::move_to_device(Address address, std::uint64_t bytes) {
  return on_host_.erase(pages_of(address, bytes)) * config_.page_size;
}

std::uint64_t ManagedMemory::move_to_host(Address address, std::uint64_t bytes) {
  std::uint64_t pages = 0;
  for (const auto& [start, allocation] : allocations_) {
    pages += on_host_.insert(common_pages(allocation, pages_of(address, bytes)));
  }
  return pages * config_.page_size;
}

/// Faults of different warps, or of one instruction's lanes, can share a batch. A warp's next fault
/// cannot, since the warp must go on to reach it.
ManagedMemory::Faults ManagedMemory::fault_in(const KernelReader& kernel, std::size_t index) {
  Faults faults;
  std::uint64_t pages = 0;
  std::uint64_t longest_chain = 0;
  std::uint64_t chain = 0;
  WarpId warp;
  for (ExecutionCursor cursor(kernel); !cursor.done(); cursor.advance()) {
    if (cursor->warp.block != warp.block || cursor->warp.warp != warp.warp) {
      warp = cursor->warp;
      chain = 0;
    }
    const Instruction& instruction = kernel.code().instructions[cursor->instruction];
    std::uint64_t missing = 0;
    if (reaches_global_memory(instruction)) {
      missing = fault_in(cursor->address_sets.front(), index, faults);
    } else if (instruction.operation == Operation::BulkCopy && cursor->address_sets[0].mask != 0) {
      for_each_range(unpack_bulk_copy(cursor->address_sets[0]), kernel.tensor_maps(),
                     [&](Address first, std::uint64_t bytes) {
                       missing += fault_in(pages_of(first, bytes), index, faults);
                     });
    }
    pages += missing;
    chain += missing > 0 ? 1 : 0;
    longest_chain = std::max(longest_chain, chain);
  }
  const std::uint64_t full_batches = (pages + config_.fault_batch - 1) / config_.fault_batch;
  faults.bytes = pages * config_.page_size;
  faults.batches = std::max(full_batches, longest_chain);
  return faults;
}

/// Returns how many pages were missing.
std::uint64_t ManagedMemory::fault_in(const LaneAddresses& addresses, std::size_t kernel,
                                      Faults& faults) {
  std::uint64_t missing = 0;
  Address page_start = 0;
  std::uint64_t known_bytes = 0;
  for (const unsigned lane : SetBits(addresses.mask)) {
    if (addresses[lane] - page_start >= known_bytes) {
      missing += fault_in(pages_of(addresses[lane], 1), kernel, faults);
      page_start = addresses[lane] - addresses[lane] % config_.page_size;
      known_bytes = config_.page_size;
    }
  }
  return missing;
}

std::uint64_t ManagedMemory::fault_in(PageRun pages, std::size_t kernel, Faults& faults) {
  std::uint64_t missing = 0;
  for (std::uint64_t page = pages.first; page < pages.end; ++page) {
    if (on_host_.erase({page, page + 1}) > 0) {
      ++missing;
      mover_of_page_[page] = kernel;
    } else if (const auto mover = mover_of_page_.find(page);
               mover != mover_of_page_.end() && mover->second != kernel) {
      faults.moved_by.insert(mover->second);
    }
  }
  return missing;
}

PageRun ManagedMemory::pages_of(Address address, std::uint64_t bytes) const {
  if (bytes == 0) {
    return {};
  }
  const Address last = address + std::min(bytes - 1, ~address);
  return {address / config_.page_size, last / config_.page_size + 1};
}

}  // namespace gpusim
