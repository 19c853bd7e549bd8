#include "capture/barrier_counts.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/bits.hpp"
#include "isa/checks.hpp"
#include "isa/lanes.hpp"

namespace gpusim::capture {
namespace {

/// Runs a block's warps through their barriers. A warp passes a doubtful arrival and leaves it as
/// an offer, which a barrier takes only once no warp can go on without it.
class BarrierReplay {
 public:
  explicit BarrierReplay(BlockBarrierUses& uses)
      : uses_(uses), next_(uses.size()), released_at_(uses.size()) {}

  /// Whether every warp reaches its end.
  bool run() {
    while (advance_all() || open_for_exits(true) || take_offers() || arrive_twice() ||
           open_for_exits(false)) {
    }
    return live_warps() == 0;
  }

  /// The barriers that have had a phase, or are left in one, in which no warp waited.
  std::uint32_t unawaited() const {
    std::uint32_t numbers = unawaited_;
    for (unsigned number = 0; number < kBarrierCount; ++number) {
      numbers |= barriers_[number].arrived > 0 ? 1U << number : 0;
    }
    return numbers;
  }

 private:
  /// Its present phase. Sets of warps are masks.
  struct Barrier {
    std::uint32_t threads = 0;
    unsigned arrived = 0;
    std::uint64_t came = 0;
    std::uint64_t waiting = 0;
  };

  struct Offer {
    unsigned warp = 0;
    BarrierUse* use = nullptr;
    std::uint64_t made_at = 0;
  };

  bool can_step(unsigned warp) const {
    return (waiting_ & bit(warp)) == 0 && next_[warp] < uses_[warp].size();
  }

  std::uint64_t live_warps() const {
    std::uint64_t live = waiting_;
    for (unsigned warp = 0; warp < uses_.size(); ++warp) {
      live |= can_step(warp) ? bit(warp) : 0;
    }
    return live;
  }

  /// A warp does not arrive twice in a phase: what held it back may be an mbarrier or a poll.
  bool advance_all() {
    bool moved = false;
    for (unsigned warp = 0; warp < uses_.size(); ++warp) {
      while (can_step(warp) && !would_arrive_twice(warp)) {
        step(warp);
        moved = true;
      }
    }
    return moved;
  }

  bool would_arrive_twice(unsigned warp) const {
    const BarrierUse& use = uses_[warp][next_[warp]];
    return use.is_known() && (barriers_[*use.number].came & bit(warp)) != 0;
  }

  bool arrive_twice() {
    for (unsigned warp = 0; warp < uses_.size(); ++warp) {
      if (can_step(warp)) {
        step(warp);
        return true;
      }
    }
    return false;
  }

  void step(unsigned warp) {
    BarrierUse& use = uses_[warp][next_[warp]++];
    if (use.is_known()) {
      arrive(warp, use);
    } else {
      offers_.push_back({warp, &use, phases_ended_});
      offered_ |= use.number ? 1U << *use.number : ~0U;
    }
  }

  unsigned lacking_at(const Barrier& barrier) const {
    const std::size_t expected =
        barrier.threads == 0 ? uses_.size() : (barrier.threads - 1) / kWarpSize + 1;
    return expected > barrier.arrived ? static_cast<unsigned>(expected) - barrier.arrived : 0;
  }

  void arrive(unsigned warp, const BarrierUse& use) {
    Barrier& barrier = barriers_[*use.number];
    barrier.threads = *use.threads;
    ++barrier.arrived;
    barrier.came |= bit(warp);
    barrier.waiting |= use.waits ? bit(warp) : 0;
    waiting_ |= barrier.waiting;
    if (lacking_at(barrier) == 0) {
      open(*use.number);
    }
  }

  /// An arrival that was on offer by now would have counted in this phase, so it did not happen.
  void open(unsigned number) {
    ++phases_ended_;
    for (const unsigned warp : SetBits(barriers_[number].waiting)) {
      released_at_[warp] = phases_ended_;
    }
    waiting_ &= ~barriers_[number].waiting;
    unawaited_ |= barriers_[number].waiting == 0 ? 1U << number : 0;
    barriers_[number] = {};
    std::erase_if(offers_, [number](const Offer& offer) {
      return offer.use->is_known() ||
             (!offer.use->has_happened && offer.use->number.value_or(number) == number);
    });
  }

  /// No barrier waits for warps that have exited. That is no explanation for one that has had
  /// offers, unless it is for the whole block.
  bool open_for_exits(bool only_of_whole_block) {
    for (unsigned number = 0; number < kBarrierCount; ++number) {
      const Barrier& barrier = barriers_[number];
      const bool may_open =
          barrier.threads == 0 || (!only_of_whole_block && (offered_ & bit(number)) == 0);
      if (may_open && barrier.waiting != 0 && (live_warps() & ~barrier.came) == 0) {
        open(number);
        return true;
      }
    }
    return false;
  }

  bool fits(const BarrierUse& use, unsigned number) const {
    const std::uint32_t threads = barriers_[number].threads;
    return use.number ? *use.number == number
                      : threads != 0 && use.threads.value_or(threads) == threads;
  }

  /// As many as the barrier lacks, or fewer, each from another warp. Arrivals that are sure to have
  /// happened come first, and then those since its waiters last met other warps. Among them the
  /// earliest are taken, as a later one might follow a wait that is not seen here.
  std::vector<Offer> offers_for(unsigned number) const {
    const Barrier& barrier = barriers_[number];
    std::uint64_t last_met = 0;
    for (const unsigned warp : SetBits(barrier.waiting)) {
      last_met = std::max(last_met, released_at_[warp]);
    }
    std::vector<Offer> ranked = offers_;
    std::ranges::stable_sort(ranked, {}, [last_met](const Offer& offer) {
      return offer.use->has_happened ? 0 : offer.made_at >= last_met ? 1 : 2;
    });
    std::uint64_t came = barrier.came;
    std::vector<Offer> taken;
    for (const Offer& offer : ranked) {
      if (fits(*offer.use, number) && (came & bit(offer.warp)) == 0 &&
          taken.size() < lacking_at(barrier)) {
        taken.push_back(offer);
        came |= bit(offer.warp);
      }
    }
    return taken;
  }

  bool take_offers() {
    for (unsigned number = 0; number < kBarrierCount; ++number) {
      const Barrier barrier = barriers_[number];
      const std::vector<Offer> taken =
          barrier.waiting != 0 ? offers_for(number) : std::vector<Offer>();
      if (!taken.empty() && taken.size() == lacking_at(barrier)) {
        for (const Offer& offer : taken) {
          *offer.use = {static_cast<std::uint8_t>(number),
                        offer.use->threads.value_or(barrier.threads)};
        }
        open(number);
        return true;
      }
    }
    return false;
  }

  BlockBarrierUses& uses_;
  std::vector<std::size_t> next_;
  std::uint64_t phases_ended_ = 0;  ///< Of all barriers. It serves as the time.
  std::vector<std::uint64_t> released_at_;
  std::array<Barrier, kBarrierCount> barriers_{};
  std::uint64_t waiting_ = 0;
  std::vector<Offer> offers_;
  // Sets of barriers.
  std::uint32_t offered_ = 0;
  std::uint32_t unawaited_ = 0;
};

/// A producer may run ahead of all its barrier's phases, as nothing here holds it back. Its offers
/// then lapse, so this tries whether the waits need exactly all of them.
bool take_every_arrival(BlockBarrierUses& uses) {
  std::uint32_t numbers = 0;
  for (std::vector<BarrierUse>& own : uses) {
    for (BarrierUse& use : own) {
      numbers |= !use.has_happened && use.number ? 1U << *use.number : 0;
      use.has_happened = true;
    }
  }
  BarrierReplay replay(uses);
  return replay.run() && (replay.unawaited() & numbers) == 0;
}

}  // namespace

bool deduce_arrivals(BlockBarrierUses& uses) {
  if (BlockBarrierUses fewest = uses; BarrierReplay(fewest).run()) {
    uses = std::move(fewest);
    return true;
  }
  return take_every_arrival(uses);
}

}  // namespace gpusim::capture
