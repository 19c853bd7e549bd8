// A simulation's state is far larger than the host's caches, so most of its time goes on cache
// misses. These helpers reduce that time; none of them changes a result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <type_traits>

namespace gpusim {

constexpr std::size_t kHostLineBytes = 64;

/// Starts loading the host cache line at `address`.
inline void host_prefetch(const void* address) {
  __builtin_prefetch(address);
  // Without this, GCC finds that a function which only prefetches has no effect, and drops its
  // calls.
  __asm__ volatile("");
}

/// The same for the line that lies `distance` bytes after an object, and may be outside any.
inline void host_prefetch_beyond(const void* object, std::size_t distance) {
  host_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(object) + distance));
}

/// The same for `bytes` from `address` on, which need be no object's, and may be null.
inline void host_prefetch(const void* address, std::size_t bytes) {
  for (std::size_t offset = 0; offset < bytes; offset += kHostLineBytes) {
    host_prefetch_beyond(address, offset);
  }
}

/// An allocator whose arrays start on a host cache line.
template <typename Item>
struct LineAligned {
  using value_type = Item;  // NOLINT(readability-identifier-naming): the standard's name.

  Item* allocate(std::size_t count) {
    return static_cast<Item*>(
        ::operator new (count * sizeof(Item), std::align_val_t{kHostLineBytes}));
  }
  void deallocate(Item* items, std::size_t /*count*/) {
    ::operator delete (items, std::align_val_t{kHostLineBytes});
  }
  bool operator==(const LineAligned&) const = default;
};

/// The same, for large arrays whose items are written before they are read: growing one touches
/// nothing, so what a small simulation never uses costs it nothing.
template <typename Item>
struct Unwritten : LineAligned<Item> {
  static_assert(std::is_trivially_copyable_v<Item>);

  void construct(Item* /*place*/) {}
  void construct(Item* place, const Item& item) { std::memcpy(place, &item, sizeof item); }
};

/// Asks for the heap to be backed by huge pages, which makes large simulations about a quarter
/// faster. It changes how the whole process allocates, so it is for a program's main() to call.
void use_huge_pages();
/// Extends that to the heap of a thread that has just started, if the program has asked for it.
void use_huge_pages_in_thread();

}  // namespace gpusim
