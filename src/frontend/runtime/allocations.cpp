#include "runtime/allocations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <new>

#include "base/bits.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::runtime {
namespace {

/// cudaMalloc promises 256, and gives this.
constexpr Word kAllocationAlignment = 512;

/// Kernels access a buffer in whole words.
Word padded_size(const ptx::Buffer& buffer) {
  return round_up<Word>(buffer.size, 4);
}

}  // namespace

Allocation& Allocations::allocate(MemoryKind kind, Word bytes, const std::string& name) {
  if (kind == MemoryKind::Device && bytes > free_bytes()) {
    throw CudaError(Status::MemoryAllocation,
                    fmt::format("asks for {}, and the GPU has {} free", count_of(bytes, "byte"),
                                with_thousands(free_bytes())));
  }
  const auto no_room = [&] {
    return CudaError(Status::MemoryAllocation,
                     fmt::format("asks for {}, which gpusim cannot provide on this machine",
                                 count_of(bytes, "byte")));
  };
  ptx::Buffer* buffer = nullptr;
  try {
    buffer =
        &memory_.global.allocate(name, bytes, kAllocationAlignment, kind == MemoryKind::Managed);
  } catch (const InputError&) {
    throw no_room();
  } catch (const std::bad_alloc&) {
    throw no_room();
  }
  if ((kind == MemoryKind::Managed || kind == MemoryKind::Pinned) && !share(*buffer)) {
    memory_.global.release(*buffer, "");
    throw no_room();
  }
  device_bytes_ += kind == MemoryKind::Device ? bytes : 0;
  return allocations_[buffer->start] = {.buffer = buffer, .kind = kind};
}

bool Allocations::share(ptx::Buffer& buffer) {
  std::shared_ptr<std::uint8_t> shared = program_.map(buffer.start, padded_size(buffer));
  if (!shared) {
    return false;
  }
  buffer.data = std::move(shared);
  return true;
}

void Allocations::manage(ptx::Buffer& variable, Word mirrored) {
  if (allocations_.contains(variable.start)) {
    return;
  }
  if (mirrored != 0) {
    program_.write(mirrored, variable.bytes());
    mirrors_[mirrored] = variable.start;
  } else {
    const std::shared_ptr<std::uint8_t> initial = variable.data;
    require(share(variable), Status::MemoryAllocation);
    std::copy_n(initial.get(), variable.size, variable.data.get());
  }
  allocations_[variable.start] = {.buffer = &variable,
                                  .kind = MemoryKind::Managed,
                                  .is_variable = true,
                                  .mirrored = mirrored,
                                  .is_on_device = true};
}

Allocation& Allocations::add_mirror(Word host, Word bytes, const std::string& name) {
  Allocation& allocation = allocate(MemoryKind::Registered, bytes, name);
  allocation.mirrored = host;
  mirrors_[host] = allocation.buffer->start;
  return allocation;
}

void Allocations::check_freeable(Word pointer, MemoryKind kind) {
  const auto refuse = [](const std::string& what) {
    return CudaError(Status::InvalidValue, "is given " + what);
  };
  const ptx::Buffer* const buffer = nearest(pointer);
  if (buffer == nullptr) {
    throw refuse(fmt::format("a host pointer that did not come from {}",
                             kind == MemoryKind::Pinned ? "cudaMallocHost" : "cudaMalloc"));
  }
  if (buffer->freed_at) {
    throw CudaError(Status::InvalidValue, fmt::format("is a double free of {}", describe(*buffer)));
  }
  const Allocation* const allocation = find(pointer);
  if (allocation == nullptr || allocation->is_variable || allocation->mirrored != 0) {
    throw refuse(fmt::format("{}, which the program did not allocate", describe(*buffer)));
  }
  if (pointer != buffer->start) {
    throw refuse(fmt::format("a pointer to offset {} of {}, and not to its start",
                             static_cast<std::int64_t>(pointer - buffer->start),
                             describe(*buffer)));
  }
  if ((allocation->kind == MemoryKind::Pinned) != (kind == MemoryKind::Pinned)) {
    throw refuse(fmt::format("{}, which needs {}", describe(*buffer),
                             kind == MemoryKind::Pinned ? "cudaFree" : "cudaFreeHost"));
  }
}

void Allocations::release(const Allocation& allocation, const std::string& where) {
  ptx::Buffer& buffer = *allocation.buffer;
  if (allocation.kind == MemoryKind::Device) {
    device_bytes_ -= buffer.size;
  } else if (allocation.mirrored != 0) {
    mirrors_.erase(allocation.mirrored);
  } else {
    program_.unmap(buffer.start, padded_size(buffer));
  }
  allocations_.erase(buffer.start);
  memory_.global.release(buffer, where);
}

Allocation* Allocations::find(Word address) {
  const ptx::Buffer* const buffer = memory_.global.nearest(address);
  const auto found = buffer == nullptr ? allocations_.end() : allocations_.find(buffer->start);
  return found == allocations_.end() ? nullptr : &found->second;
}

Allocation* Allocations::mirror_of(Word host, Word bytes) {
  auto mirror = mirrors_.upper_bound(host + bytes - 1);
  if (mirror == mirrors_.begin()) {
    return nullptr;
  }
  Allocation& allocation = allocations_.at((--mirror)->second);
  return mirror->first + allocation.buffer->size > host ? &allocation : nullptr;
}

void Allocations::point_to_mirrors(std::vector<std::uint8_t>& argument) {
  for (std::size_t at = 0; !mirrors_.empty() && at + sizeof(Word) <= argument.size();
       at += sizeof(Word)) {
    Word pointer = 0;
    std::memcpy(&pointer, &argument[at], sizeof pointer);
    if (Allocation* const mirror = mirror_of(pointer)) {
      mirror->is_on_device = true;
      pointer += mirror->buffer->start - mirror->mirrored;
      std::memcpy(&argument[at], &pointer, sizeof pointer);
    }
  }
}

void Allocations::read_mirrors() {
  mirrors_before_.clear();
  for (const auto& [host, start] : mirrors_) {
    if (const Allocation& mirror = allocations_.at(start); mirror.is_on_device) {
      const std::span<std::uint8_t> bytes = mirror.buffer->bytes();
      program_.read(host, bytes);
      mirrors_before_[host].assign(bytes.begin(), bytes.end());
    }
  }
}

/// Only the span that the kernel changed is written: the rest may be read-only, or another host
/// thread's to change.
void Allocations::write_mirrors() {
  for (const auto& [host, before] : mirrors_before_) {
    const std::span<std::uint8_t> after = allocations_.at(mirrors_.at(host)).buffer->bytes();
    const auto first = std::ranges::mismatch(after, before).in1;
    if (first != after.end()) {
      const auto last = std::mismatch(after.rbegin(), after.rend(), before.rbegin()).first.base();
      program_.write(host + (first - after.begin()), {first, last});
    }
  }
  mirrors_before_.clear();
}

std::string describe(const ptx::Buffer& buffer) {
  if (!buffer.freed_at) {
    return quote(buffer.name);
  }
  return fmt::format("{}, which {}", quote(buffer.name),
                     printable(ptx::was_freed(*buffer.freed_at)));
}

}  // namespace gpusim::runtime
