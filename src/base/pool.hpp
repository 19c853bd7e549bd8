#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "base/host_prefetcher.hpp"

namespace gpusim {

constexpr std::uint32_t kNoPoolItem = 0xffffffff;

/// Some of a pool's items, in the order in which they were appended. They form a circle, so that
/// one number finds both ends.
struct PoolList {
  std::uint32_t last = kNoPoolItem;

  bool empty() const { return last == kNoPoolItem; }
};

/// Items named by small numbers, which are reused, and linked into lists. Like Ring, it allocates
/// only while it grows. Adding an item may move the others: hold numbers, not references.
template <typename Item>
class Pool {
 public:
  using Id = std::uint32_t;

  Item& operator[](Id id) { return nodes_[id].item; }
  const Item& operator[](Id id) const { return nodes_[id].item; }

  /// Returns an item for the caller to fill in, which spares the host a copy. It has a stale value.
  Id add() {
    if (free_ == kNoPoolItem) [[unlikely]] {
      grow();
    }
    const Id id = free_;
    free_ = nodes_[id].next;
    host_prefetch_beyond(nodes_.data(), free_ * sizeof(Node));
    return id;
  }
  Id add(const Item& item) {
    const Id id = add();
    nodes_[id].item = item;
    return id;
  }

  /// Frees an item that is in no list.
  void release(Id id) {
    nodes_[id].next = free_;
    free_ = id;
  }

  /// Adds an item to the end of a list, for the caller to fill in.
  Item& append(PoolList& list) {
    const Id id = add();
    link(list, id);
    return nodes_[id].item;
  }

  /// Appends an item that is in no list.
  void link(PoolList& list, Id id) {
    nodes_[id].next = list.empty() ? id : std::exchange(nodes_[list.last].next, id);
    list.last = id;
  }

  /// Each of these gives kNoPoolItem at the end of the list.
  Id first(const PoolList& list) const {
    return list.empty() ? kNoPoolItem : nodes_[list.last].next;
  }
  Id next(const PoolList& list, Id id) const {
    return id == list.last ? kNoPoolItem : nodes_[id].next;
  }

  /// Takes out of a list the item that follows `previous`, or with kNoPoolItem the first.
  Id unlink_after(PoolList& list, Id previous) {
    Id& link = nodes_[previous == kNoPoolItem ? list.last : previous].next;
    const Id id = link;
    link = nodes_[id].next;
    if (list.last == id) {
      list.last = previous;
    }
    return id;
  }

  /// The same, and frees it.
  void erase_after(PoolList& list, Id previous) { release(unlink_after(list, previous)); }

  void host_prefetch(Id id) const { gpusim::host_prefetch(&nodes_[id]); }
  /// Has the host load the end of a list, which is all of most.
  void host_prefetch_last(const PoolList& list) const {
    if (!list.empty()) {
      host_prefetch(list.last);
    }
  }

  /// Shows each item of a list to `finished`, in order, and frees those for which it is true.
  /// `finished` must not add to this pool.
  template <typename Predicate>
  void erase_if(PoolList& list, Predicate finished) {
    Id previous = kNoPoolItem;
    for (Id id = first(list); id != kNoPoolItem;) {
      const Id following = next(list, id);
      if (finished(nodes_[id].item)) {
        erase_after(list, previous);
      } else {
        previous = id;
      }
      id = following;
    }
  }

  void list_working_set(WorkingSet& memory) const { memory.add(nodes_); }

 private:
  struct Node {
    [[no_unique_address]] Item item{};
    Id next = kNoPoolItem;
  };

  [[gnu::noinline]] void grow() {
    free_ = static_cast<Id>(nodes_.size());
    nodes_.emplace_back();
  }

  std::vector<Node, LineAligned<Node>> nodes_;
  Id free_ = kNoPoolItem;
};

}  // namespace gpusim
