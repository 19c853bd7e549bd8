// Allocation, pinned and managed memory, and what a pointer is.
#include <fmt/core.h>

#include "base/bits.hpp"
#include "base/text.hpp"
#include "runtime/areas.hpp"
#include "runtime/device.hpp"

namespace gpusim::runtime {
namespace {

using protocol::MemoryType;

constexpr int kHostLocation = -1;     // cudaCpuDeviceId.
constexpr int kInvalidLocation = -2;  // cudaInvalidDeviceId.

/// As cudaMemRangeAttribute.
enum RangeAttribute : int { ReadMostly = 1, PreferredLocation, AccessedBy, LastPrefetchLocation };

Word allocate_now(Call& call, MemoryKind kind, Word bytes, unsigned flags = 0) {
  Device& device = call.device;
  device.check_unsafe(call);
  if (bytes == 0) {
    return 0;
  }
  Allocation& allocation = device.allocate(call.origin, kind, bytes);
  allocation.flags = flags;
  execute(device, device.streams.legacy(), {AllocateWork{allocation.buffer->start}, call.origin});
  return allocation.buffer->start;
}

void allocate_device(Call& call, Out<Word> pointer, Word bytes) {
  pointer = allocate_now(call, MemoryKind::Device, bytes);
}

void allocate_pitched(Call& call, Out<Word> pointer, Out<Word> pitch,
                      const protocol::Extent& extent) {
  constexpr Word kPitchAlignment = 512;
  const Word row = round_up(extent.width, kPitchAlignment);
  Word bytes = 0;
  require(row >= extent.width && !__builtin_mul_overflow(row, extent.height, &bytes) &&
              !__builtin_mul_overflow(bytes, extent.depth, &bytes),
          Status::MemoryAllocation);
  pointer = allocate_now(call, MemoryKind::Device, bytes);
  pitch = bytes == 0 ? 0 : row;
}

void allocate_managed(Call& call, Out<Word> pointer, Word bytes, unsigned flags) {
  require(flags == 1 || flags == 2);
  pointer = allocate_now(call, MemoryKind::Managed, bytes);
}

void allocate_pinned(Call& call, Out<Word> pointer, Word bytes, unsigned flags) {
  constexpr unsigned kKnownFlags = 7;
  require((flags & ~kKnownFlags) == 0);
  pointer = allocate_now(call, MemoryKind::Pinned, bytes, flags);
}

void free_device(Call& call, Word pointer) {
  Device& device = call.device;
  device.check_unsafe(call);
  device.await();
  if (pointer != 0) {
    device.allocations.check_freeable(pointer, MemoryKind::Device);
    execute(device, device.streams.legacy(), {FreeWork{pointer}, call.origin});
    device.synchronize();
  }
}

void free_pinned(Call& call, Word pointer) {
  Device& device = call.device;
  device.check_unsafe(call);
  if (pointer != 0) {
    device.await();
    device.allocations.check_freeable(pointer, MemoryKind::Pinned);
    execute(device, device.streams.legacy(), {FreeWork{pointer}, call.origin});
  }
}

void register_host(Call& call, Word host, Word bytes, unsigned flags) {
  constexpr unsigned kKnownFlags = 15;
  Allocations& allocations = call.device.allocations;
  require(host != 0 && bytes != 0 && (flags & ~kKnownFlags) == 0 &&
          allocations.nearest(host) == nullptr);
  require(allocations.mirror_of(host, bytes) == nullptr, Status::HostMemoryAlreadyRegistered);
  const std::string name = call.device.messages.variable(call.origin);
  allocations.add_mirror(host, bytes, name.empty() ? "registered memory" : name).flags = flags;
}

void unregister_host(Call& call, Word host) {
  Allocations& allocations = call.device.allocations;
  const Allocation* const mirror = allocations.mirror_of(host);
  require(allocations.nearest(host) == nullptr);
  require(mirror != nullptr && !mirror->is_variable, Status::HostMemoryNotRegistered);
  require(mirror->mirrored == host);
  allocations.release(*mirror, call.device.messages.place(call.origin));
}

MemoryType type_of(const Allocation* allocation) {
  if (allocation == nullptr || allocation->kind == MemoryKind::Device) {
    return MemoryType::Device;
  }
  return allocation->kind == MemoryKind::Managed ? MemoryType::Managed : MemoryType::Host;
}

protocol::PointerFacts facts_of(Allocations& allocations, Word pointer) {
  if (Allocation* const mirror = allocations.mirror_of(pointer)) {
    mirror->is_on_device = true;
    pointer += mirror->buffer->start - mirror->mirrored;
  }
  const ptx::Buffer* const buffer = allocations.nearest(pointer);
  const Word start = buffer == nullptr ? 0 : buffer->start;
  if (buffer == nullptr || buffer->freed_at || pointer - start >= buffer->size) {
    return {.type = MemoryType::Unregistered, .host_pointer = pointer};
  }
  const Allocation* const allocation = allocations.find(pointer);
  protocol::PointerFacts facts{
      .type = type_of(allocation), .device_pointer = pointer, .allocation = {start, buffer->size}};
  if (facts.type != MemoryType::Device) {
    facts.flags = allocation->flags;
    facts.host_pointer =
        allocation->mirrored == 0 ? pointer : allocation->mirrored + (pointer - start);
  }
  return facts;
}

void describe_pointer(Call& call, Out<protocol::PointerFacts> facts, Word pointer) {
  facts = facts_of(call.device.allocations, pointer);
}

void get_memory_info(Call& call, OptionalOut<Word> free, OptionalOut<Word> total) {
  free = call.device.allocations.free_bytes();
  total = call.device.allocations.capacity();
}

/// Also turns a pointer to a mirrored variable into the device's.
Allocation& managed_range(Allocations& allocations, Word& pointer, Word bytes) {
  const protocol::PointerFacts facts = facts_of(allocations, pointer);
  if (facts.type != MemoryType::Managed) {
    throw CudaError(Status::InvalidValue, "is given memory that is not managed");
  }
  pointer = facts.device_pointer;
  Allocation& allocation = *allocations.find(pointer);
  const Word offset = pointer - facts.allocation.address;
  if (bytes > facts.allocation.bytes - offset) {
    throw CudaError(
        Status::InvalidValue,
        fmt::format("is given {} at offset {} of {}, which has {}", count_of(bytes, "byte"), offset,
                    describe(*allocation.buffer), with_thousands(facts.allocation.bytes)));
  }
  return allocation;
}

void require_location(int location) {
  require(location == 0 || location == kHostLocation, Status::InvalidDevice);
}

void prefetch_managed(Call& call, Word pointer, Word bytes, int location, Stream& stream) {
  require_location(location);
  require(bytes != 0);
  managed_range(call.device.allocations, pointer, bytes).advice[LastPrefetchLocation] = location;
  submit(call.device, stream,
         {PrefetchWork{pointer, bytes, location != kHostLocation}, call.origin});
}

/// Advice comes in pairs, to set and to unset each of the first three attributes.
void advise_managed(Call& call, Word pointer, Word bytes, int advice, int location) {
  require(advice >= 1 && advice <= 2 * AccessedBy && bytes != 0);
  const int attribute = (advice + 1) / 2;
  std::map<int, int>& given = managed_range(call.device.allocations, pointer, bytes).advice;
  if (advice % 2 == 0) {
    given.erase(attribute);
  } else if (attribute == ReadMostly) {
    given[attribute] = 1;
  } else {
    require_location(location);
    given[attribute] = location;
  }
}

void get_range_attribute(Call& call, Word data, Word data_bytes, int attribute, Word pointer,
                         Word bytes) {
  require(attribute >= ReadMostly && attribute <= LastPrefetchLocation && data != 0 &&
          data_bytes >= sizeof(int) && data_bytes <= protocol::kWindowBytes);
  const std::map<int, int>& given = managed_range(call.device.allocations, pointer, bytes).advice;
  std::vector<int> values(data_bytes / sizeof(int), attribute == ReadMostly ? 0 : kInvalidLocation);
  if (const auto found = given.find(attribute); found != given.end()) {
    values.front() = found->second;
  }
  call.program.write(data, values);
}

/// Managed memory is always accessible to the host and to every stream.
void attach_managed(Call& call, Stream& stream, Word pointer, Word bytes, unsigned flags) {
  constexpr unsigned kAttachSingle = 4;
  require(flags == 1 || flags == 2 || (flags == kAttachSingle && stream.number != 0));
  managed_range(call.device.allocations, pointer, bytes);
}

}  // namespace

void add_memory_calls(Api& api) {
  api.add("allocate", allocate_device);
  api.add("allocate pitched", allocate_pitched);
  api.add("allocate managed", allocate_managed);
  api.add("allocate pinned", allocate_pinned);
  api.add("free", free_device);
  api.add("free pinned", free_pinned);
  api.add("register host", register_host);
  api.add("unregister host", unregister_host);
  api.add("pointer facts", describe_pointer);
  api.add("memory info", get_memory_info);
  api.add("prefetch", prefetch_managed);
  api.add("advise", advise_managed);
  api.add("range attribute", get_range_attribute);
  api.add("attach", attach_managed);
}

}  // namespace gpusim::runtime
