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

/// A part's queue of one kind of message, in order of arrival. Of those that arrive in one cycle a
/// rotating sender goes first, so the order never depends on which part the host ran first.
template <typename Message>
class Inbox {
 public:
  struct Letter {
    std::uint64_t order = 0;
    Message message;
  };

  /// Senders are numbered from 0 to `senders` - 1.
  Inbox(const Part& owner, std::uint32_t senders)
      : label_{owner.clock(), owner.seat().timing.lead, owner.seat().id, senders,
               std::vector<Tray>(owner.seat().group->group_count)} {}
  Inbox(const Inbox&) = delete;
  Inbox& operator=(const Inbox&) = delete;
  ~Inbox() = default;

  /// Called by the sender, on its own thread, while the owner is not running on another.
  void post(Group& from, std::uint32_t sender, Time arrival, const Message& message) {
    const auto cycle = static_cast<std::uint64_t>(label_.clock.cycle_at(arrival));
    const std::uint32_t turn = (sender + static_cast<std::uint32_t>(cycle)) % label_.senders;
    std::vector<Letter>& letters = label_.trays[from.index].letters;
    letters.push_back({(cycle << kTurnBits) | turn, message});
    prefetch_beyond(&letters.back(), 2 * kHostLineBytes);
    from.has_sent[label_.owner] = 1;
    from.earliest_sent = std::min(from.earliest_sent, arrival - label_.lead);
  }

  /// Moves these groups' messages into the queue, and returns the cycle of the first of them.
  Cycle collect(std::span<const std::uint32_t> groups) {
    const bool any = std::ranges::any_of(
        groups, [this](std::uint32_t group) { return !label_.trays[group].letters.empty(); });
    return any ? run_natively([this, groups] { return sort_in(groups); }) : kNever;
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
  std::span<const Letter> upcoming(Cycle end, std::size_t most) const {
    const auto bound = static_cast<std::uint64_t>(std::max<Cycle>(0, end)) << kTurnBits;
    const Letter* last = head_ + std::min<std::size_t>(most, tail_ - head_);
    while (last != head_ && last[-1].order >= bound) {
      --last;
    }
    return {head_, last};
  }

  void list_memory(HotMemory& memory) const {
    memory.add(label_.trays);
    if (label_.trays.size() == 1) {
      memory.add(label_.trays.front().letters.data(), last_batch_ * sizeof(Letter));
    }
    memory.add(queue_.data(), reached_ * sizeof(Letter));
  }

 private:
  static constexpr unsigned kTurnBits = 16;
  static constexpr std::uint64_t kNoLetter = ~std::uint64_t{0};

  struct alignas(kHostLineBytes) Tray {
    std::vector<Letter> letters;
  };

  /// What senders read, kept off the host cache lines that the owner writes.
  struct alignas(kHostLineBytes) Label {
    Clock clock;
    Time lead = 0;
    std::uint32_t owner = 0;
    std::uint32_t senders = 1;
    std::vector<Tray> trays;
  };

  struct Batch {
    std::uint64_t first = ~std::uint64_t{0};
    std::uint64_t last = 0;
    std::size_t count = 0;
    bool in_order = true;
  };

  Cycle sort_in(std::span<const std::uint32_t> groups) {
    const Batch batch = survey(groups);
    make_room(batch.count);
    Letter* const first_new = tail_;
    if (batch.in_order) {
      append(groups);
    } else {
      deal_out(groups, batch);
      finish_sorting(first_new);
    }
    if (first_new != head_ && first_new[-1].order > batch.first) {
      merge(first_new);
    }
    for (const std::uint32_t group : groups) {
      label_.trays[group].letters.clear();
    }
    note_first();
    return static_cast<Cycle>(batch.first >> kTurnBits);
  }

  Batch survey(std::span<const std::uint32_t> groups) const {
    Batch batch;
    for (const std::uint32_t group : groups) {
      batch.count += label_.trays[group].letters.size();
      for (const Letter& letter : label_.trays[group].letters) {
        batch.in_order &= letter.order >= batch.last;
        batch.first = std::min(batch.first, letter.order);
        batch.last = std::max(batch.last, letter.order);
      }
    }
    return batch;
  }

  /// The queue keeps to the start of its array, which the host is likely to have in its cache. A
  /// blank letter follows the last.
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
    tail_[count].order = kNoLetter;
    last_batch_ = count;
    reached_ = std::max(reached_ - reached_ / 8, unused + held + count);
  }

  [[gnu::noinline]] void grow(std::size_t size) { queue_.resize(size); }

  void append(std::span<const std::uint32_t> groups) {
    for (const std::uint32_t group : groups) {
      tail_ = std::ranges::copy(label_.trays[group].letters, tail_).out;
    }
  }

  /// Appends a batch by a counting sort on the leading bits of its order, which leaves it nearly
  /// sorted at a cost for each letter that does not grow with its size.
  void deal_out(std::span<const std::uint32_t> groups, const Batch& batch) {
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
      for (const Letter& letter : label_.trays[group].letters) {
        ++starts[bucket_of(letter.order) + 1];
      }
    }
    std::partial_sum(starts.begin(), used, starts.begin());
    Letter* const room = tail_;
    for (const std::uint32_t group : groups) {
      for (const Letter& letter : label_.trays[group].letters) {
        room[starts[bucket_of(letter.order)]++] = letter;
      }
    }
    tail_ = room + batch.count;
  }

  /// An insertion sort. Like every step here it is stable, so one sender's messages for one cycle
  /// keep their order.
  void finish_sorting(Letter* first) {
    for (Letter *next = first + 1, *const end = tail_; next < end; ++next) {
      if (next[-1].order <= next->order) {
        continue;
      }
      const Letter letter = *next;
      Letter* place = next;
      for (; place != first && place[-1].order > letter.order; --place) {
        *place = place[-1];
      }
      *place = letter;
    }
  }

  /// Some of the new letters overtake some of the old.
  void merge(Letter* newer) {
    thread_local std::vector<Letter> overtaken;
    Letter* place = newer;
    while (place != head_ && place[-1].order > newer->order) {
      --place;
    }
    overtaken.assign(place, newer);
    for (const Letter& letter : overtaken) {
      while (newer->order < letter.order) {
        *place++ = *newer++;
      }
      *place++ = letter;
    }
  }

  void note_first() {
    first_arrival_ =
        head_->order == kNoLetter ? kNever : static_cast<Cycle>(head_->order >> kTurnBits);
  }

  Label label_;
  Cycle first_arrival_ = kNever;
  std::vector<Letter, LineAligned<Letter>> queue_;
  Letter* head_ = nullptr;
  Letter* tail_ = nullptr;
  std::size_t last_batch_ = 0;
  std::size_t reached_ = 0;  ///< How much of the array has lately been in use.
};

}  // namespace gpusim
