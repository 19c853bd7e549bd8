#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/host_prefetcher.hpp"

namespace gpusim {

/// A first-in, first-out queue in one array. It grows to the most that it has held and stays
/// that size, so a steady flow allocates nothing.
template <typename Item>
class Ring {
 public:
  bool empty() const { return head_ == tail_; }
  std::size_t size() const { return tail_ - head_; }

  /// Counts from the oldest item.
  Item& operator[](std::size_t place) { return items_[(head_ + place) & mask_]; }
  const Item& operator[](std::size_t place) const { return items_[(head_ + place) & mask_]; }
  Item& front() { return (*this)[0]; }
  const Item& front() const { return (*this)[0]; }

  /// Returns the new item for the caller to fill in, which spares the host a copy. It has a stale
  /// value.
  Item& push() {
    if (size() == capacity_) [[unlikely]] {
      grow();
    }
    return items_[tail_++ & mask_];
  }
  Item& push(const Item& item) { return push() = item; }

  void pop() {
    // Starting again at the front keeps a queue that is often empty in the host's cache.
    if (++head_ == tail_) {
      clear();
    }
  }
  void clear() { head_ = tail_ = 0; }

  void list_working_set(WorkingSet& memory) const { memory.add(items_); }

 private:
  [[gnu::noinline]] void grow() {
    std::vector<Item, LineAligned<Item>> larger(capacity_ == 0 ? 4 : 2 * capacity_);
    for (std::size_t place = 0; place < capacity_; ++place) {
      larger[place] = (*this)[place];
    }
    head_ = 0;
    tail_ = capacity_;
    items_.swap(larger);
    capacity_ = static_cast<std::uint32_t>(items_.size());
    mask_ = capacity_ - 1;
  }

  std::uint32_t head_ = 0;
  std::uint32_t tail_ = 0;
  std::uint32_t mask_ = 0;
  std::uint32_t capacity_ = 0;
  std::vector<Item, LineAligned<Item>> items_;
};

}  // namespace gpusim
