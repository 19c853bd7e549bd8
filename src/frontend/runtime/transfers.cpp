// Checks copies and memsets as CUDA does, and runs them.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/text.hpp"
#include "runtime/device.hpp"
#include "runtime/located.hpp"
#include "runtime/work.hpp"

namespace gpusim::runtime {
namespace {

using protocol::CopyKind;
using protocol::Extent;
using protocol::Operand;

Word bytes_in(const Extent& extent) {
  return extent.width * extent.height * extent.depth;
}

bool is_empty(const Extent& extent) {
  return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

Region array_region(const ArrayLayout& array, const Operand& operand, Word x,
                    const Extent& extent) {
  const auto fits = [](Word first, Word count, Word size) {
    return first <= size && count <= size - first;
  };
  if (!fits(x, extent.width, array.extent.width * array.element_bytes) ||
      !fits(operand.y, extent.height, array.extent.height) ||
      !fits(operand.z, extent.depth, array.extent.depth)) {
    throw CudaError(Status::InvalidValue, "reaches outside its CUDA array");
  }
  Region region = array.region;
  region.start += operand.z * region.slice_pitch + operand.y * region.pitch + x;
  return region;
}

Region pointer_region(const Operand& operand, const Extent& extent) {
  if ((extent.height > 1 || extent.depth > 1) && operand.pitch < extent.width) {
    throw CudaError(Status::InvalidPitchValue,
                    fmt::format("has rows of {} and a pitch of only {}",
                                count_of(extent.width, "byte"), operand.pitch));
  }
  require(extent.depth <= 1 || operand.rows >= extent.height);
  const Word slice_pitch = operand.pitch * operand.rows;
  return {operand.handle + operand.z * slice_pitch + operand.y * operand.pitch + operand.x,
          operand.pitch, slice_pitch};
}

ArrayLayout layout_of(Device& device, const Operand& array) {
  require(device.array_layout != nullptr, Status::InvalidResourceHandle);
  return device.array_layout(array.handle);
}

Region region_of(Device& device, const Operand& operand, const Extent& extent, bool in_elements) {
  if (operand.kind == Operand::Kind::Symbol) {
    return {.start = operand.x, .symbol = &device.modules.symbol(operand.handle)};
  }
  if (operand.kind == Operand::Kind::Array) {
    const ArrayLayout array = layout_of(device, operand);
    return array_region(array, operand, operand.x * (in_elements ? array.element_bytes : 1),
                        extent);
  }
  return pointer_region(operand, extent);
}

Extent extent_in_bytes(Device& device, const protocol::CopyRequest& request) {
  Extent extent = request.extent;
  for (const Operand& operand : {request.to, request.from}) {
    if (request.in_elements && operand.kind == Operand::Kind::Array) {
      extent.width = request.extent.width * layout_of(device, operand).element_bytes;
    }
  }
  return extent;
}

bool says_to_device(CopyKind kind) {
  return kind == CopyKind::HostToDevice || kind == CopyKind::DeviceToDevice;
}

bool says_from_device(CopyKind kind) {
  return kind == CopyKind::DeviceToHost || kind == CopyKind::DeviceToDevice;
}

std::string describe_direction(CopyKind kind, const Located& to, const Located& from) {
  constexpr std::array kNames{"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
                              "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice"};
  return fmt::format("is given {}, but its destination is {} and its source is {}",
                     kNames.at(static_cast<std::size_t>(kind)), describe(to), describe(from));
}

/// CUDA takes a pointer to the device even where it is told to expect the host's.
void check_direction(const protocol::CopyRequest& request, const Located& to, const Located& from) {
  const CopyKind kind = request.kind;
  if (kind == CopyKind::Default) {
    return;
  }
  if ((request.to.kind != Operand::Kind::Pointer && !says_to_device(kind)) ||
      (request.from.kind != Operand::Kind::Pointer && !says_from_device(kind))) {
    throw CudaError(Status::InvalidMemcpyDirection, describe_direction(kind, to, from));
  }
  if ((to.side == Located::Side::Pageable && says_to_device(kind)) ||
      (from.side == Located::Side::Pageable && says_from_device(kind))) {
    throw CudaError(Status::InvalidValue, describe_direction(kind, to, from));
  }
}

void copy_slice(Program& program, const CopyWork& work, const Located& to, const Located& from) {
  const Extent& extent = work.extent;
  const protocol::Rows target{to.offset, extent.width, extent.height, work.to.pitch};
  const protocol::Rows source{from.offset, extent.width, extent.height, work.from.pitch};
  if (to.buffer != nullptr && from.buffer != nullptr) {
    for (Word row = 0; row < extent.height; ++row) {
      std::memmove(to.buffer->data.get() + to.offset + row * target.pitch,
                   from.buffer->data.get() + from.offset + row * source.pitch, extent.width);
    }
  } else if (to.buffer != nullptr) {
    program.read(source, to.buffer->data.get() + to.offset, target.pitch);
  } else if (from.buffer != nullptr) {
    program.write(target, from.buffer->data.get() + from.offset, source.pitch);
  } else {
    std::vector<std::uint8_t> staged(extent.width * extent.height);
    program.read(source, staged.data(), extent.width);
    program.write(target, staged.data(), extent.width);
  }
}

void fill(std::span<std::uint8_t> row, const MemsetWork& work) {
  if (work.element_bytes == 1) {
    std::memset(row.data(), static_cast<int>(work.value), row.size());
    return;
  }
  for (std::size_t at = 0; at < row.size(); at += work.element_bytes) {
    std::memcpy(&row[at], &work.value, work.element_bytes);
  }
}

}  // namespace

CopyWork copy_work(Device& device, const protocol::CopyRequest& request) {
  require(request.kind >= CopyKind::HostToHost && request.kind <= CopyKind::Default,
          Status::InvalidMemcpyDirection);
  const Extent extent = extent_in_bytes(device, request);
  if (is_empty(extent)) {
    return {.extent = extent};
  }
  const CopyWork work{region_of(device, request.to, extent, request.in_elements),
                      region_of(device, request.from, extent, request.in_elements), extent};
  const Located to = locate_checked(device, work.to, extent, "writes");
  check_direction(request, to, locate_checked(device, work.from, extent, "reads"));
  return work;
}

void warn_of_direction(Call& call, CopyKind kind, const CopyWork& work) {
  if (kind == CopyKind::Default || is_empty(work.extent)) {
    return;
  }
  const Located to = locate(call.device, work.to);
  const Located from = locate(call.device, work.from);
  if ((to.side == Located::Side::Device && !says_to_device(kind)) ||
      (from.side == Located::Side::Device && !says_from_device(kind))) {
    call.device.messages.warn_of_call(
        call.origin,
        describe_direction(kind, to, from) + ". CUDA follows the pointers, so the copy works",
        Status::Success);
  }
}

bool involves_host(Device& device, const CopyWork& work) {
  return !is_empty(work.extent) &&
         !(locate(device, work.to).is_on_device() && locate(device, work.from).is_on_device());
}

void run_copy(Device& device, Stream& stream, const CopyWork& work) {
  if (is_empty(work.extent)) {
    return;
  }
  Located to = locate_checked(device, work.to, work.extent, "writes");
  Located from = locate_checked(device, work.from, work.extent, "reads");
  for (Word slice = 0; slice < work.extent.depth; ++slice) {
    copy_slice(device.program, work, to, from);
    to.offset += work.to.slice_pitch;
    from.offset += work.from.slice_pitch;
  }
  if (!to.is_on_device() && !from.is_on_device()) {
    return;
  }
  const CopyDirection outward =
      to.is_on_device() ? CopyDirection::DeviceToDevice : CopyDirection::DeviceToHost;
  device.recorder.add_transfer(
      stream, {.kind = Event::Kind::Copy,
               .direction = from.is_on_device() ? outward : CopyDirection::HostToDevice,
               .address = to.traced(),
               .source = from.traced(),
               .bytes = bytes_in(work.extent),
               .pinned = to.side == Located::Side::Pinned || from.side == Located::Side::Pinned});
}

MemsetWork memset_work(Device& device, const protocol::MemsetRequest& request) {
  const std::uint32_t element = request.element_bytes;
  require(element == 1 || element == 2 || element == 4);
  Extent extent = request.extent;
  require(!__builtin_mul_overflow(extent.width, element, &extent.width));
  if (is_empty(extent)) {
    return {.extent = extent};
  }
  require(extent.height == 1 || request.to.pitch >= extent.width);
  const MemsetWork work{region_of(device, request.to, extent, false), extent, request.value,
                        element};
  require(work.to.start % element == 0);
  if (locate_checked(device, work.to, extent, "writes").side == Located::Side::Pageable) {
    throw CudaError(Status::InvalidValue, "is given host memory; use memset for that");
  }
  return work;
}

void run_memset(Device& device, Stream& stream, const MemsetWork& work) {
  const Extent& extent = work.extent;
  if (is_empty(extent)) {
    return;
  }
  const Located to = locate_checked(device, work.to, extent, "writes");
  std::vector<std::uint8_t> staged(to.buffer == nullptr ? extent.width : 0);
  for (Word slice = 0; slice < extent.depth; ++slice) {
    for (Word row = 0; row < extent.height; ++row) {
      const Word offset = to.offset + slice * work.to.slice_pitch + row * work.to.pitch;
      if (to.buffer != nullptr) {
        fill(to.buffer->bytes().subspan(offset, extent.width), work);
      } else {
        fill(staged, work);
        device.program.write(offset, staged);
      }
    }
  }
  if (to.is_on_device()) {
    device.recorder.add_transfer(
        stream, {.kind = Event::Kind::Memset, .address = to.traced(), .bytes = bytes_in(extent)});
  }
}

}  // namespace gpusim::runtime
