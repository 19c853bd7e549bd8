// Virtual memory management. A reserved range is one buffer, and physical memory is a file in
// memory that is mapped over part of it, so that several mappings share their bytes.
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <system_error>

#include "runtime/areas.hpp"
#include "runtime/child_process.hpp"
#include "runtime/device.hpp"

namespace gpusim::runtime {
namespace {

constexpr Word kMappingGranularity = Word{2} << 20;

struct PhysicalMemory {
  PhysicalMemory(Word size, std::string described)
      : file(::memfd_create("gpusim", MFD_CLOEXEC)),
        bytes(size),
        properties(std::move(described)) {}

  Descriptor file;
  Word bytes = 0;
  std::string properties;  ///< The program's CUmemAllocationProp.
};

struct VirtualMemory {
  Handles<PhysicalMemory> physical{Status::InvalidValue};
  std::map<Word, ptx::Buffer*> reserved;  ///< By their starts.
  std::map<Word, Word> mapped;            ///< From their starts to their ends.

  /// Where this process has the bytes. Throws CudaError unless one reservation holds them.
  std::uint8_t* bytes_at(Word start, Word bytes) const {
    auto range = reserved.upper_bound(start);
    require(range != reserved.begin());
    const ptx::Buffer& buffer = *(--range)->second;
    require(!buffer.freed_at && bytes <= buffer.size &&
            start - buffer.start <= buffer.size - bytes);
    return buffer.data.get() + (start - buffer.start);
  }

  bool maps_any_of(Word start, Word bytes) const {
    const auto next = mapped.lower_bound(start + bytes);
    return next != mapped.begin() && std::prev(next)->second > start;
  }

  /// Whether the range is whole mappings, with no gap.
  bool maps_all_of(Word start, Word bytes) const {
    Word reached = start;
    while (reached - start < bytes && mapped.contains(reached)) {
      reached = mapped.at(reached);
    }
    return reached - start == bytes;
  }
};

void require_whole_pages(Word start, Word bytes) {
  if (bytes == 0 || (start | bytes) % kMappingGranularity != 0) {
    throw CudaError(Status::InvalidValue,
                    fmt::format("is given a size or an address that is no multiple of the "
                                "granularity, {} MiB",
                                kMappingGranularity >> 20));
  }
}

/// With no file, zeros.
std::uint8_t* map_over(std::uint8_t* place, Word bytes, int file = -1) {
  const int flags = (file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED) | MAP_NORESERVE |
                    (place != nullptr ? MAP_FIXED : 0);
  void* const mapping = ::mmap(place, bytes, PROT_READ | PROT_WRITE, flags, file, 0);
  require(mapping != MAP_FAILED, Status::MemoryAllocation);
  return static_cast<std::uint8_t*>(mapping);
}

void reserve_range(Call& call, Out<Word> pointer, Word bytes, Word alignment) {
  Device& device = call.device;
  require_whole_pages(0, bytes);
  require(alignment == 0 || std::has_single_bit(alignment));
  std::shared_ptr<std::uint8_t> pages(map_over(nullptr, bytes),
                                      [bytes](std::uint8_t* start) { ::munmap(start, bytes); });
  ptx::Buffer& buffer = *device.allocate(call.origin, MemoryKind::Device, bytes).buffer;
  buffer.data = std::move(pages);
  device.part<VirtualMemory>().reserved[buffer.start] = &buffer;
  execute(device, device.streams.legacy(), {AllocateWork{buffer.start}, call.origin});
  pointer = buffer.start;
}

void free_range(Call& call, Word start, Word bytes) {
  auto& memory = call.device.part<VirtualMemory>();
  const auto range = memory.reserved.find(start);
  require(range != memory.reserved.end() && range->second->size == bytes &&
          !memory.maps_any_of(start, bytes));
  memory.reserved.erase(range);
  execute(call.device, call.device.streams.legacy(), {FreeWork{start}, call.origin});
}

void create_physical(Call& call, Out<Handle> handle, Word bytes, const std::string& properties) {
  require_whole_pages(0, bytes);
  require(bytes <= call.device.allocations.capacity(), Status::MemoryAllocation);
  std::shared_ptr<PhysicalMemory> physical;
  try {
    physical = std::make_shared<PhysicalMemory>(bytes, properties);
  } catch (const std::system_error&) {
    throw CudaError(Status::MemoryAllocation, "needs a file descriptor, and gpusim has none left");
  }
  require(::ftruncate(physical->file.number(), static_cast<off_t>(bytes)) == 0,
          Status::MemoryAllocation);
  handle = call.device.part<VirtualMemory>().physical.add(std::move(physical));
}

/// The pages last as long as they are mapped anywhere.
void release_physical(Call& call, Handle handle) {
  call.device.part<VirtualMemory>().physical.erase(handle);
}

void get_physical_properties(Call& call, Word target, Handle handle) {
  const std::string& bytes = call.device.part<VirtualMemory>().physical.at(handle).properties;
  require(target != 0);
  call.program.write(target, std::vector(bytes.begin(), bytes.end()));
}

void map_physical(Call& call, Word start, Word bytes, Word offset, Handle handle) {
  auto& memory = call.device.part<VirtualMemory>();
  const PhysicalMemory& physical = memory.physical.at(handle);
  require_whole_pages(start, bytes);
  std::uint8_t* const place = memory.bytes_at(start, bytes);
  require(offset == 0 && bytes == physical.bytes, Status::NotSupported);
  require(!memory.maps_any_of(start, bytes));
  map_over(place, bytes, physical.file.number());
  memory.mapped[start] = start + bytes;
}

void unmap_physical(Call& call, Word start, Word bytes) {
  auto& memory = call.device.part<VirtualMemory>();
  require(bytes != 0 && memory.maps_all_of(start, bytes));
  map_over(memory.bytes_at(start, bytes), bytes);
  memory.mapped.erase(memory.mapped.find(start), memory.mapped.lower_bound(start + bytes));
}

/// Mapped memory is always accessible.
void check_mapped(Call& call, Word start, Word bytes) {
  require(bytes != 0 && call.device.part<VirtualMemory>().maps_all_of(start, bytes));
}

}  // namespace

void add_virtual_memory_calls(Api& api) {
  api.add(
      "mapping granularity", +[](Call&, Out<Word> bytes) { bytes = kMappingGranularity; });
  api.add("reserve range", reserve_range);
  api.add("free range", free_range);
  api.add("create physical", create_physical);
  api.add("release physical", release_physical);
  api.add("physical properties", get_physical_properties);
  api.add("map physical", map_physical);
  api.add("unmap physical", unmap_physical);
  api.add("check mapped", check_mapped);
}

}  // namespace gpusim::runtime
