#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "base/bits.hpp"
#include "policy/warp_scheduler.hpp"
#include "sim/preloader.hpp"
#include "sim/time.hpp"
#include "sm/alarms.hpp"
#include "sm/decoded.hpp"

namespace gpusim {

/// Chooses one warp a cycle from those that are ready and whose pipe is free.
///
/// Warps are bits in masks. One that will be ready at a known cycle sits on a wheel of the next 64
/// cycles; one that waits for memory or a barrier is nowhere until it is offered again. So the cost
/// of a cycle does not depend on how many warps are waiting.
class Scheduler {
 public:
  static constexpr unsigned kMaxWarps = 64;
  static constexpr unsigned kNoWarp = kMaxWarps;

  struct Wiring {
    Alarms& alarms;
    unsigned index;  ///< Among its SM's schedulers.
    unsigned warps;
    std::span<const Decoded> code;
  };

  /// With no policy it stays with a warp while it can, and then takes the oldest.
  Scheduler(std::unique_ptr<policy::WarpScheduler> policy, const Wiring& wiring);

  /// Makes `warp` the youngest.
  void admit(unsigned warp);

  /// Says that `warp` can issue `instruction` to `pipe` from cycle `ready`, which is later than
  /// `now`.
  void offer(unsigned warp, std::uint32_t instruction, Pipe pipe, Cycle ready, Cycle now) {
    offers_[warp].ready = ready;
    offers_[warp].instruction = instruction;
    offers_[warp].pipe = pipe;
    wanting_[pipe] |= bit(warp);
    put_on_wheel(warp, ready, now);
  }

  /// The warp that issues in this cycle, or kNoWarp. It must be offered again to issue again.
  unsigned pick(Cycle now) {
    turn_wheel(now);
    const std::uint64_t candidates = ready_ & ~held_by_pipes(now);
    if (candidates == 0 || now < issue_free_) {
      return kNoWarp;
    }
    last_ = policy_ ? ask_policy(candidates) : choose(candidates);
    yielded_ = false;
    ready_ &= ~bit(last_);
    wanting_[offers_[last_].pipe] &= ~bit(last_);
    return last_;
  }

  /// Prefers another warp to the one just picked.
  void yield(bool yielded) { yielded_ = yielded; }
  /// Issues nothing before `cycle`.
  void pause_until(Cycle cycle) { issue_free_ = cycle; }

  Cycle pipe_free(Pipe pipe) const { return pipe_free_[pipe]; }
  void close_pipe_until(Pipe pipe, Cycle cycle) {
    pipe_free_[pipe] = cycle;
    closed_pipes_ |= 1U << static_cast<unsigned>(pipe);
  }
  /// The pipe has been free until `now`, and takes an instruction for so many cycles.
  void occupy_pipe(Pipe pipe, Cycle cycles, Cycle now) {
    pipe_free_[pipe] = cycles > 1 ? now + cycles : pipe_free_[pipe];
    closed_pipes_ |= (cycles > 1 ? 1U : 0U) << static_cast<unsigned>(pipe);
  }
  /// From the next cycle.
  void reopen_pipe(Pipe pipe, Cycle now) {
    pipe_free_[pipe] = now + 1;
    alarms_->set(alarm_, now + 1);
  }

  /// Sets an alarm for the warps that are still ready, once the cycle `now` has been dealt with.
  void sleep(Cycle now) {
    if (ready_ == 0) {
      return;
    }
    Cycle next = kNever;
    std::uint64_t unhindered = ready_;
    for_each_closed_pipe([&](unsigned pipe) {
      const bool wanted = (ready_ & wanting_.values[pipe]) != 0;
      next = std::min(next, wanted ? pipe_free_.values[pipe] : kNever);
      unhindered &= ~wanting_.values[pipe];
    });
    next = std::max({unhindered != 0 ? 0 : next, issue_free_, now + 1});
    if (next < kNever) {
      alarms_->set(alarm_, within_reach(next, now));
    }
  }

  void list_memory(HotMemory& memory) const { memory.add(offers_); }

 private:
  /// What it knows of a warp.
  struct alignas(32) Offer {
    Cycle ready = 0;
    std::uint64_t older = 0;  ///< The warps that are.
    std::uint32_t instruction = 0;
    Pipe pipe = Pipe::Control;
  };

  class View;

  void put_on_wheel(unsigned warp, Cycle ready, Cycle now) {
    const Cycle due = within_reach(ready, now);
    wheel_[wheel_slot(due)] |= bit(warp);
    beyond_reach_ |= due < ready ? bit(warp) : 0;
    alarms_->set(alarm_, due);
  }

  void turn_wheel(Cycle now) {
    const std::uint64_t due = std::exchange(wheel_[wheel_slot(now)], 0);
    ready_ |= due & ~beyond_reach_;
    for (const unsigned warp : SetBits(due & beyond_reach_))
      [[unlikely]] {
        beyond_reach_ &= ~bit(warp);
        put_on_wheel(warp, offers_[warp].ready, now);
      }
  }

  /// Seldom are more than two closed, so two are always visited, which leaves nothing to
  /// mispredict. The last pipe makes up the number; visiting a pipe that is open must do no harm.
  template <typename Visit>
  void for_each_closed_pipe(Visit visit) const {
    constexpr unsigned kFiller = 1U << static_cast<unsigned>(kLastValue<Pipe>);
    unsigned pipes = closed_pipes_;
    for (unsigned visits = 0; visits < 2; ++visits) {
      visit(lowest_bit(pipes | kFiller));
      pipes &= pipes - 1;
    }
    for (const unsigned pipe : SetBits(pipes)) {
      visit(pipe);
    }
  }

  /// The warps whose pipes are closed.
  std::uint64_t held_by_pipes(Cycle now) {
    std::uint64_t held = 0;
    unsigned still_closed = 0;
    for_each_closed_pipe([&](unsigned pipe) {
      const std::uint64_t closed = pipe_free_.values[pipe] > now ? 1 : 0;
      held |= wanting_.values[pipe] & (0 - closed);
      still_closed |= static_cast<unsigned>(closed) << pipe;
    });
    closed_pipes_ = still_closed;
    return held;
  }

  [[gnu::cold, gnu::noinline]] unsigned ask_policy(std::uint64_t candidates);

  unsigned choose(std::uint64_t candidates) const {
    const std::uint64_t others = candidates & ~bit(last_);
    if (others == 0 || (others != candidates && !yielded_)) {
      return last_;
    }
    return oldest_of(others);
  }

  unsigned oldest_of(std::uint64_t warps) const {
    unsigned oldest = lowest_bit(warps);
    while ((warps & offers_[oldest].older) != 0) {
      oldest = lowest_bit(warps & offers_[oldest].older);
    }
    return oldest;
  }

  Cycle issue_free_ = 0;
  std::uint64_t ready_ = 0;  ///< Offered, and off the wheel.
  std::uint64_t beyond_reach_ = 0;
  unsigned closed_pipes_ = 0;  ///< Some may have opened since.
  unsigned last_ = 0;
  bool yielded_ = false;
  Alarms::Schedulers alarm_;
  Alarms* alarms_;
  std::unique_ptr<policy::WarpScheduler> policy_;
  std::vector<Offer> offers_;
  EnumArray<Pipe, std::uint64_t> wanting_;  ///< The offered warps, by pipe.
  EnumArray<Pipe, Cycle> pipe_free_;
  std::array<std::uint64_t, kWheelSlots> wheel_{};
  std::uint64_t admitted_ = 0;
  std::span<const Decoded> code_;
};

}  // namespace gpusim
