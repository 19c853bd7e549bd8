#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "base/host_instructions.hpp"
#include "base/host_memory.hpp"
#include "sim/part.hpp"

namespace gpusim {

/// A part's queue of one kind of message, in order of arrival. Messages that arrive in the same
/// cycle are arbitrated round robin by sender, so the order never depends on which part the host
/// ran first.
///
/// Each group of senders appends to a buffer of its own, without a lock. collect() then sorts the
/// buffers into the queue.
template <typename Message>
class Inbox {
 public:
  struct Entry {
    std::uint64_t order = 0;  ///< The cycle of arrival, and below it the sender's rank.
    Message message;
  };

  /// Senders are numbered from 0 to `senders` - 1. Those with higher numbers always go last.
  Inbox(const Part& owner, std::uint32_t senders)
      : shared_{owner.clock(), owner.timing().lookahead, owner.id(), senders,
                std::vector<Buffer>(owner.group().group_count)} {}
  Inbox(const Inbox&) = delete;
  Inbox& operator=(const Inbox&) = delete;
  ~Inbox() = default;

  /// Called by the sender, on its own thread, while the owner is not running on another.
  void post(Group& from, std::uint32_t sender, Time arrival, const Message& message) {
    const auto cycle = static_cast<std::uint64_t>(shared_.clock.cycle_at(arrival));
    const std::uint32_t turn = (sender + static_cast<std::uint32_t>(cycle)) % shared_.senders;
    const std::uint32_t rank = sender >= shared_.senders ? sender : turn;
    std::vector<Entry>& entries = shared_.buffers[from.index].entries;
    entries.push_back({(cycle << kRankBits) | rank, message});
    host_prefetch_beyond(&entries.back(), 2 * kHostLineBytes);
    from.has_sent[shared_.owner] = 1;
    from.earliest_sent = std::min(from.earliest_sent, arrival - shared_.lookahead);
  }

  /// Moves these groups' messages into the queue, and returns the cycle of the first of them.
  Cycle collect(std::span<const std::uint32_t> groups) {
    const bool any = std::ranges::any_of(
        groups, [this](std::uint32_t group) { return !shared_.buffers[group].entries.empty(); });
    return any ? run_optimized([this, groups] { return merge_batch(groups); }) : kNever;
  }

  /// When the first message arrives or arrived; kNever if there is none.
  Cycle first_arrival() const { return first_arrival_; }
  bool has_arrived(Cycle now) const { return first_arrival_ <= now; }
  const Message& front() const { return head_->message; }
  Message& front() { return head_->message; }
  /// The message that is `place` behind the first, or null.
  Message* ahead(std::ptrdiff_t place) {
    return place < tail_ - head_ ? &head_[place].message : nullptr;
  }

  Message take() {
    const Message message = head_++->message;
    note_first();
    return message;
  }

  /// The first messages that arrive before `end`, at most `most` of them.
  std::span<const Entry> upcoming(Cycle end, std::size_t most) const {
    const auto bound = static_cast<std::uint64_t>(std::max<Cycle>(0, end)) << kRankBits;
    const Entry* last = head_ + std::min<std::size_t>(most, tail_ - head_);
    while (last != head_ && last[-1].order >= bound) {
      --last;
    }
    return {head_, last};
  }

  void list_working_set(WorkingSet& memory) const {
    memory.add(shared_.buffers);
    if (shared_.buffers.size() == 1) {
      memory.add(shared_.buffers.front().entries.data(), last_batch_ * sizeof(Entry));
    }
    memory.add(queue_.data(), reached_ * sizeof(Entry));
  }

 private:
  static constexpr unsigned kRankBits = 16;
  static constexpr std::uint64_t kEndMarker = ~std::uint64_t{0};

  struct alignas(kHostLineBytes) Buffer {
    std::vector<Entry> entries;
  };

  /// What senders read, kept off the host cache lines that the owner writes.
  struct alignas(kHostLineBytes) SenderSide {
    Clock clock;
    Time lookahead = 0;
    std::uint32_t owner = 0;
    std::uint32_t senders = 1;
    std::vector<Buffer> buffers;
  };

  struct Batch {
    std::uint64_t first = ~std::uint64_t{0};
    std::uint64_t last = 0;
    std::size_t count = 0;
    bool in_order = true;
  };

  Cycle merge_batch(std::span<const std::uint32_t> groups) {
    const Batch batch = survey(groups);
    make_room(batch.count);
    Entry* const first_new = tail_;
    if (batch.in_order) {
      append(groups);
    } else {
      bucket_sort(groups, batch);
      insertion_sort(first_new);
    }
    if (first_new != head_ && first_new[-1].order > batch.first) {
      merge(first_new);
    }
    for (const std::uint32_t group : groups) {
      shared_.buffers[group].entries.clear();
    }
    note_first();
    return static_cast<Cycle>(batch.first >> kRankBits);
  }

  Batch survey(std::span<const std::uint32_t> groups) const {
    Batch batch;
    for (const std::uint32_t group : groups) {
      batch.count += shared_.buffers[group].entries.size();
      for (const Entry& entry : shared_.buffers[group].entries) {
        batch.in_order &= entry.order >= batch.last;
        batch.first = std::min(batch.first, entry.order);
        batch.last = std::max(batch.last, entry.order);
      }
    }
    return batch;
  }

  /// Keeps the queue near the start of its array, which the host is likely to have in its cache,
  /// and puts an end marker after the last entry.
  void make_room(std::size_t count) {
    const auto held = static_cast<std::size_t>(tail_ - head_);
    auto unused = static_cast<std::size_t>(head_ - queue_.data());
    if (unused > 2 * held) {
      std::copy(head_, tail_, queue_.data());
      unused = 0;
    }
    if (unused + held + count >= queue_.size()) [[unlikely]] {
      grow(2 * (unused + held + count));
    }
    head_ = queue_.data() + unused;
    tail_ = head_ + held;
    tail_[count].order = kEndMarker;
    last_batch_ = count;
    reached_ = std::max(reached_ - reached_ / 8, unused + held + count);
  }

  [[gnu::noinline]] void grow(std::size_t size) { queue_.resize(size); }

  void append(std::span<const std::uint32_t> groups) {
    for (const std::uint32_t group : groups) {
      tail_ = std::ranges::copy(shared_.buffers[group].entries, tail_).out;
    }
  }

  /// Appends a batch by a counting sort on the leading bits of its order, which leaves it nearly
  /// sorted at a cost for each entry that does not grow with its size.
  void bucket_sort(std::span<const std::uint32_t> groups, const Batch& batch) {
    constexpr unsigned kMostBucketBits = 10;
    const unsigned bucket_bits =
        std::min(static_cast<unsigned>(std::bit_width(batch.count)), kMostBucketBits);
    const auto range_bits = static_cast<unsigned>(std::bit_width(batch.last - batch.first));
    const unsigned shift = range_bits - std::min(range_bits, bucket_bits);
    const auto bucket_of = [first = batch.first, shift](std::uint64_t order) {
      return (order - first) >> shift;
    };

    std::array<std::uint32_t, (1U << kMostBucketBits) + 1> starts;
    const auto used = starts.begin() + bucket_of(batch.last) + 2;
    std::fill(starts.begin(), used, 0);
    for (const std::uint32_t group : groups) {
      for (const Entry& entry : shared_.buffers[group].entries) {
        ++starts[bucket_of(entry.order) + 1];
      }
    }
    std::partial_sum(starts.begin(), used, starts.begin());
    Entry* const room = tail_;
    for (const std::uint32_t group : groups) {
      for (const Entry& entry : shared_.buffers[group].entries) {
        room[starts[bucket_of(entry.order)]++] = entry;
      }
    }
    tail_ = room + batch.count;
  }

  /// An insertion sort. Like every step here it is stable, so one sender's messages for one cycle
  /// keep their order.
  void insertion_sort(Entry* first) {
    for (Entry *next = first + 1, *const end = tail_; next < end; ++next) {
      if (next[-1].order <= next->order) {
        continue;
      }
      const Entry entry = *next;
      Entry* place = next;
      for (; place != first && place[-1].order > entry.order; --place) {
        *place = place[-1];
      }
      *place = entry;
    }
  }

  /// Merges the new entries with the old ones that arrive later than they do.
  void merge(Entry* newer) {
    thread_local std::vector<Entry> overtaken;
    Entry* place = newer;
    while (place != head_ && place[-1].order > newer->order) {
      --place;
    }
    overtaken.assign(place, newer);
    for (const Entry& entry : overtaken) {
      while (newer->order < entry.order) {
        *place++ = *newer++;
      }
      *place++ = entry;
    }
  }

  void note_first() {
    first_arrival_ =
        head_->order == kEndMarker ? kNever : static_cast<Cycle>(head_->order >> kRankBits);
  }

  SenderSide shared_;
  Cycle first_arrival_ = kNever;
  std::vector<Entry, LineAligned<Entry>> queue_;
  Entry* head_ = nullptr;
  Entry* tail_ = nullptr;
  std::size_t last_batch_ = 0;
  std::size_t reached_ = 0;  ///< How much of the array has lately been in use.
};

}  // namespace gpusim
