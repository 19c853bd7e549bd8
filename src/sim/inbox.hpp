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
    post(from, sender, arrival) = message;
  }
  /// The same for a message that the sender then writes in place, which spares the host a copy.
  [[nodiscard]] Message& post(Group& from, std::uint32_t sender, Time arrival) {
    const auto cycle = static_cast<std::uint64_t>(shared_.clock.cycle_at(arrival));
    const std::uint32_t turn = (sender + static_cast<std::uint32_t>(cycle)) % shared_.senders;
    const std::uint32_t rank = sender >= shared_.senders ? sender : turn;
    Entry& entry = shared_.buffers[from.index].add();
    entry.order = (cycle << kRankBits) | rank;
    from.has_sent[shared_.owner] = 1;
    from.earliest_sent = std::min(from.earliest_sent, arrival - shared_.lookahead);
    return entry.message;
  }

  /// Moves these groups' messages into the queue, and returns the cycle of the first of them.
  Cycle collect(std::span<const std::uint32_t> groups) {
    const bool any = std::ranges::any_of(
        groups, [this](std::uint32_t group) { return !shared_.buffers[group].entries().empty(); });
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

  /// The message stays valid until the next collect().
  const Message& take() {
    const Message& message = head_++->message;
    host_prefetch_beyond(head_, kEntriesAhead * sizeof(Entry));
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
      memory.add(shared_.buffers.front().entries().data(), last_batch_ * sizeof(Entry));
    }
    memory.add(queue_.data(), is_long() ? 0 : reached_ * sizeof(Entry));
  }

 private:
  static constexpr unsigned kRankBits = 16;
  static constexpr std::uint64_t kEndMarker = ~std::uint64_t{0};

  /// Up to this many new entries are put in their places one by one.
  static constexpr std::size_t kSmallBatch = 8;
  /// A queue that has lately used more than this is prefetched only at its ends.
  static constexpr std::size_t kLongQueueBytes = std::size_t{12} << 10;
  /// By how many entries that prefetching leads its head.
  static constexpr std::size_t kEntriesAhead = 16;

  using Entries = std::vector<Entry, Unwritten<Entry>>;

  class alignas(kHostLineBytes) Buffer {
   public:
    std::span<const Entry> entries() const { return {storage_.data(), next_}; }
    void clear() { next_ = storage_.data(); }

    Entry& add() {
      if (next_ == storage_.data() + storage_.size()) [[unlikely]] {
        grow();
      }
      host_prefetch_beyond(next_, 2 * kHostLineBytes);
      return *next_++;
    }

   private:
    [[gnu::noinline]] void grow() {
      const std::size_t held = storage_.size();
      storage_.resize(std::max<std::size_t>(2 * held, 4));
      next_ = storage_.data() + held;
    }

    Entry* next_ = nullptr;
    Entries storage_;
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
    std::size_t count = 0;
    for (const std::uint32_t group : groups) {
      count += shared_.buffers[group].entries().size();
    }
    make_room(count);
    const std::uint64_t first = count <= kSmallBatch ? insert_each(groups) : sort_in(groups);
    for (const std::uint32_t group : groups) {
      shared_.buffers[group].clear();
    }
    note_first();
    return static_cast<Cycle>(first >> kRankBits);
  }

  // Each of these two returns the order of the first new entry.

  std::uint64_t insert_each(std::span<const std::uint32_t> groups) {
    std::uint64_t first = kEndMarker;
    for (const std::uint32_t group : groups) {
      for (const Entry& entry : shared_.buffers[group].entries()) {
        first = std::min(first, entry.order);
        insert(entry, head_, tail_++);
      }
    }
    return first;
  }

  std::uint64_t sort_in(std::span<const std::uint32_t> groups) {
    const Batch batch = survey(groups);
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
    return batch.first;
  }

  Batch survey(std::span<const std::uint32_t> groups) const {
    Batch batch;
    for (const std::uint32_t group : groups) {
      batch.count += shared_.buffers[group].entries().size();
      for (const Entry& entry : shared_.buffers[group].entries()) {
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
      grow(queue_, 2 * (unused + held + count));
    }
    head_ = queue_.data() + unused;
    tail_ = head_ + held;
    tail_[count].order = kEndMarker;
    if (is_long()) {
      host_prefetch(head_, kEntriesAhead * sizeof(Entry));
      const std::size_t before = std::min(held, kEntriesAhead / 2);
      host_prefetch(tail_ - before, (before + count) * sizeof(Entry));
    }
    last_batch_ = count;
    reached_ = std::max(reached_ - reached_ / 8, unused + held + count);
  }

  [[gnu::noinline]] static void grow(Entries& entries, std::size_t size) { entries.resize(size); }

  void append(std::span<const std::uint32_t> groups) {
    for (const std::uint32_t group : groups) {
      tail_ = std::ranges::copy(shared_.buffers[group].entries(), tail_).out;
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
      for (const Entry& entry : shared_.buffers[group].entries()) {
        ++starts[bucket_of(entry.order) + 1];
      }
    }
    std::partial_sum(starts.begin(), used, starts.begin());
    Entry* const room = tail_;
    for (const std::uint32_t group : groups) {
      for (const Entry& entry : shared_.buffers[group].entries()) {
        room[starts[bucket_of(entry.order)]++] = entry;
      }
    }
    tail_ = room + batch.count;
  }

  /// An insertion sort. Like every step here it is stable, so one sender's messages for one cycle
  /// keep their order.
  void insertion_sort(Entry* first) {
    for (Entry *next = first + 1, *const end = tail_; next < end; ++next) {
      if (next[-1].order > next->order) {
        insert(Entry(*next), first, next);
      }
    }
  }

  /// Adds an entry to the sorted ones from `first` up to the free `place`.
  static void insert(const Entry& entry, const Entry* first, Entry* place) {
    for (; place != first && place[-1].order > entry.order; --place) {
      *place = place[-1];
    }
    *place = entry;
  }

  /// Merges the new entries with the old ones that arrive later than they do.
  void merge(Entry* newer) {
    thread_local Entries overtaken;
    Entry* place = newer;
    while (place != head_ && place[-1].order > newer->order) {
      --place;
    }
    const auto count = static_cast<std::size_t>(newer - place);
    if (count > overtaken.size()) [[unlikely]] {
      grow(overtaken, 2 * count);
    }
    std::copy(place, newer, overtaken.data());
    for (const Entry& entry : std::span(overtaken).first(count)) {
      while (newer->order < entry.order) {
        *place++ = *newer++;
      }
      *place++ = entry;
    }
  }

  bool is_long() const { return reached_ * sizeof(Entry) > kLongQueueBytes; }

  void note_first() {
    first_arrival_ =
        head_->order == kEndMarker ? kNever : static_cast<Cycle>(head_->order >> kRankBits);
  }

  SenderSide shared_;
  Cycle first_arrival_ = kNever;
  Entries queue_;
  Entry* head_ = nullptr;
  Entry* tail_ = nullptr;
  std::size_t last_batch_ = 0;
  std::size_t reached_ = 0;  ///< How much of the array has lately been in use.
};

}  // namespace gpusim
