#include "runtime/located.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "runtime/device.hpp"

namespace gpusim::runtime {
namespace {

Located::Side side_of(const Allocation* allocation) {
  if (allocation == nullptr || allocation->kind == MemoryKind::Device) {
    return Located::Side::Device;
  }
  return allocation->kind == MemoryKind::Managed ? Located::Side::Managed : Located::Side::Pinned;
}

Located locate_in(Allocations& allocations, ptx::Buffer& buffer, Word offset) {
  const Allocation* const allocation = allocations.find(buffer.start);
  // Between kernels, the program's own memory has a mirror's true value.
  if (allocation != nullptr && allocation->mirrored != 0) {
    return {side_of(allocation), nullptr, allocation->mirrored + offset, &buffer, offset};
  }
  return {side_of(allocation), &buffer, offset, &buffer, offset};
}

/// From a region's first byte to the end of its last row, or the most that a Word holds.
Word reach_of(const Region& region, const protocol::Extent& extent) {
  Word slices = 0;
  Word rows = 0;
  Word reach = 0;
  const bool overflows = __builtin_mul_overflow(extent.depth - 1, region.slice_pitch, &slices) ||
                         __builtin_mul_overflow(extent.height - 1, region.pitch, &rows) ||
                         __builtin_add_overflow(slices, rows, &reach) ||
                         __builtin_add_overflow(reach, extent.width, &reach);
  return overflows ? ~Word{0} : reach;
}

}  // namespace

Located locate(Device& device, const Region& region) {
  Allocations& allocations = device.allocations;
  if (region.symbol != nullptr) {
    return locate_in(allocations, device.variable(*region.symbol), region.start);
  }
  if (ptx::Buffer* const buffer = allocations.nearest(region.start)) {
    return locate_in(allocations, *buffer, region.start - buffer->start);
  }
  if (const Allocation* const mirror = allocations.mirror_of(region.start)) {
    return locate_in(allocations, *mirror->buffer, region.start - mirror->mirrored);
  }
  return {.offset = region.start, .shadow_of = device.modules.find_symbol(region.start)};
}

Located locate_checked(Device& device, const Region& region, const protocol::Extent& extent,
                       const char* verb) {
  const Located found = locate(device, region);
  const Word reach = reach_of(region, extent);
  if (found.named == nullptr) {
    if (region.start == 0) {
      throw CudaError(Status::InvalidValue, fmt::format("{} through a null pointer", verb));
    }
    return found;
  }
  const ptx::Buffer& buffer = *found.named;
  if (buffer.freed_at) {
    throw CudaError(Status::InvalidValue, fmt::format("{} {}", verb, describe(buffer)));
  }
  if (found.named_offset > buffer.size || reach > buffer.size - found.named_offset) {
    throw CudaError(
        Status::InvalidValue,
        fmt::format("{} {} at offset {} of {}, which has {}", verb, count_of(reach, "byte"),
                    static_cast<std::int64_t>(found.named_offset), describe(buffer),
                    with_thousands(buffer.size)));
  }
  return found;
}

std::string describe(const Located& end) {
  if (end.shadow_of != nullptr) {
    return fmt::format(
        "the host's placeholder for the device variable {} (use cudaMemcpyToSymbol "
        "or cudaMemcpyFromSymbol)",
        quote(demangle(end.shadow_of->name)));
  }
  if (end.side == Located::Side::Pageable) {
    return "host memory";
  }
  return fmt::format("{} on the {}", quote(end.named->name),
                     end.is_on_device() ? "device" : "host");
}

}  // namespace gpusim::runtime
