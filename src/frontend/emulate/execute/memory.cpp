#include "emulate/execute/memory.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::ptx {
namespace {

constexpr unsigned kWideRangeBits = 36;
constexpr unsigned kNarrowRangeBits = 26;
constexpr Address kFirstNarrowAddress = 0x2000'0000'0000;
constexpr Address kFirstWideAddress = 0x4000'0000'0000;
constexpr std::size_t kNarrowRanges = (kFirstWideAddress - kFirstNarrowAddress) >> kNarrowRangeBits;
constexpr std::size_t kWideRangesOfALaunch = 1000;
constexpr std::size_t kWideRangesOfAProgram = 256;

// Where a trace has a program's buffers, and the blocks of the heap.
constexpr Address kTracedBuffers = 0x7f00'0000'0000;
constexpr Address kTracedManaged = 0x7f80'0000'0000;
constexpr Address kTracedHeap = 0x7e00'0000'0000;

constexpr Word kPageBytes = Word{2} << 20;
constexpr Word kMallocAlignment = 512;
constexpr Word kHeapAlignment = 16;

Word host_memory() {
  return static_cast<Word>(sysconf(_SC_PHYS_PAGES)) * static_cast<Word>(sysconf(_SC_PAGESIZE));
}

Word footprint(Word size, Word granule) {
  return round_up(std::max<Word>(size, 1), granule);
}

void retire(Buffer& buffer, std::string where) {
  buffer.freed_at = std::move(where);
  buffer.data.reset();
  buffer.size = 0;
}

}  // namespace

AddressSpace::AddressSpace(Placement placement)
    : placement_(placement),
      wide_{kWideRangeBits, kFirstWideAddress >> kWideRangeBits},
      narrow_{kNarrowRangeBits, kFirstNarrowAddress >> kNarrowRangeBits},
      packed_(0, std::min(wide_.half_range(), host_memory())),
      packed_managed_(packed_) {}

Buffer& AddressSpace::allocate(const std::string& name, Word size, Word alignment,
                               bool is_managed) {
  const bool is_apart = placement_ == Placement::Apart;
  if (is_apart && buffers_.size() == kWideRangesOfALaunch) {
    refuse_count(name, kWideRangesOfALaunch);
  }
  alignment = std::max(alignment, size >= kPageBytes / 2 ? kPageBytes : kMallocAlignment);
  const Word room = std::min(wide_.half_range(), host_memory());
  FirstFit& pool = is_managed ? packed_managed_ : packed_;
  // One launch's buffers lie in the order of its arguments.
  const std::optional<Word> offset = size > room ? std::nullopt
                                     : is_apart
                                         ? round_up(used_bytes_, alignment)
                                         : pool.take(footprint(size, kMallocAlignment), alignment);
  if (!offset || *offset + size > room) {
    refuse_size(name, size, used_bytes_, room);
  }
  Buffer fresh{name};
  fresh.resize(size);
  Buffer& buffer = buffers_.emplace_back(std::move(fresh));
  const bool is_wide = is_apart || wide_.owners.size() < kWideRangesOfAProgram;
  const Address middle = is_wide ? place_wide(buffer) : place_narrow(buffer);
  buffer.start = middle + (is_apart ? *offset : *offset % kPageBytes);
  buffer.traced_start =
      is_apart ? buffer.start : (is_managed ? kTracedManaged : kTracedBuffers) + *offset;
  used_bytes_ = is_apart ? *offset + size : used_bytes_ + size;
  return buffer;
}

Buffer& AddressSpace::allocate_aside(const std::string& name, Word size) {
  Buffer& buffer = aside_.emplace_back(Buffer{name});
  buffer.resize(size);
  buffer.start = buffer.traced_start = place_narrow(buffer);
  return buffer;
}

Address AddressSpace::place_wide(Buffer& buffer) {
  wide_.owners.push_back(&buffer);
  return wide_.start_of(wide_.owners.size() - 1) + wide_.half_range();
}

/// Takes the next ranges that hold nothing live, so those of freed buffers are reused last.
Address AddressSpace::place_narrow(Buffer& buffer) {
  const std::size_t needed = ((buffer.size + kPageBytes) >> narrow_.bits) + 1 +
                             (buffer.size > narrow_.half_range() / 2 ? 1 : 0);
  std::vector<Buffer*>& owners = narrow_.owners;
  std::size_t found = 0;
  for (std::size_t tried = 0; found < needed; ++tried, ++next_narrow_) {
    if (tried == 2 * kNarrowRanges) {
      throw InputError(fmt::format("there is no room for {}: the device holds about {} at most",
                                   quote(buffer.name), count_of(kNarrowRanges, "buffer")));
    }
    if (next_narrow_ == kNarrowRanges) {
      next_narrow_ = found = 0;
    }
    const bool is_free = next_narrow_ >= owners.size() || owners[next_narrow_]->freed_at;
    found = is_free ? found + 1 : 0;
  }
  owners.resize(std::max(owners.size(), next_narrow_));
  std::ranges::fill(std::span(owners).subspan(next_narrow_ - needed, needed), &buffer);
  return narrow_.start_of(next_narrow_ - needed) + narrow_.half_range();
}

void AddressSpace::release(Buffer& buffer, std::string where) {
  // Neither the heap's blocks nor anything else that lies aside is packed with the buffers.
  if (placement_ == Placement::AsCudaMalloc && buffer.traced_start >= kTracedBuffers) {
    const bool is_managed = buffer.traced_start >= kTracedManaged;
    (is_managed ? packed_managed_ : packed_)
        .give_back(buffer.traced_start - (is_managed ? kTracedManaged : kTracedBuffers),
                   footprint(buffer.size, kMallocAlignment));
    used_bytes_ -= buffer.size;
  }
  retire(buffer, std::move(where));
}

Address DeviceHeap::allocate(Word size, const std::string& where) {
  if (!packed_) {
    packed_.emplace(kTracedHeap, std::min(limit_, host_memory()));
  }
  const std::optional<Address> traced =
      size > limit_ ? std::nullopt : packed_->take(footprint(size, kHeapAlignment), kHeapAlignment);
  if (!traced) {
    return 0;
  }
  Buffer& block = global_.allocate_aside("malloc at " + where, size);
  block.traced_start = *traced;
  return block.start;
}

void DeviceHeap::free(Address address, std::string where, unsigned lane) {
  if (address == 0) {
    return;
  }
  Buffer* block = global_.nearest(address);
  if (!packed_ || block == nullptr || block->start != address ||
      block->traced_start - kTracedHeap >= limit_) {
    throw Fault(lane, fmt::format("frees {:#x}, which no malloc in a kernel returned", address),
                Fault::Kind::IllegalAddress);
  }
  if (block->freed_at) {
    throw Fault(lane,
                fmt::format("frees {} again, after {} did", quote(block->name), *block->freed_at),
                Fault::Kind::IllegalAddress);
  }
  packed_->give_back(block->traced_start, footprint(block->size, kHeapAlignment));
  retire(*block, std::move(where));
}

}  // namespace gpusim::ptx
