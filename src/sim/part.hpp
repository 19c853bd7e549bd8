// A part is a piece of the GPU that can be simulated alone for a while: an SM, a slice of the L2,
// a cluster's port, a DRAM channel or the block dispatcher. Parts affect each other only by
// messages, which take time, so each can run a whole window of time at once, on any thread.
//
// A window has three phases, and no message goes from a part to another of the same phase. Each
// part runs ahead of the SMs by its lead, the time that their messages take to reach it:
//
//     Ends     SMs        [----- window -----)                   DRAM channels are placed likewise
//     Middle   slices              [----- window -----)          and the dispatcher
//     Return   clusters                 [----- window -----)
//     Ends     SMs                           [----- next window -----)
//
// So a window can be as long as the shortest round trip, over 200 cycles on an H100, rather than
// the shortest hop. The longer it is, the more work a part does each time that the host loads it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/host_instructions.hpp"
#include "base/host_memory.hpp"
#include "sim/preloader.hpp"
#include "sim/time.hpp"
#include "stats/allocation_map.hpp"
#include "stats/counters.hpp"

namespace gpusim {

/// What the parts that one host thread runs together have in common. Nothing in it is locked.
struct alignas(kHostLineBytes) Group {
  std::uint32_t index = 0;
  std::uint32_t group_count = 1;
  /// Set in the plain mode, in which nothing may be skipped for being asleep.
  bool ticking = false;

  /// For each part, whether this group has sent it anything that it has not collected.
  std::vector<std::uint8_t> has_sent;
  /// When the first message of this phase is due, less its receiver's lead.
  Time earliest_sent = kNever;

  Preloader preloader;

  Counters counters;
  const AllocationMap* allocations = nullptr;
  std::span<const std::uint32_t> pcs;  ///< Of the kernel's static instructions.

  /// 0 for a request that no instruction made.
  std::uint32_t pc_of(std::uint32_t instruction) const {
    return instruction < pcs.size() ? pcs[instruction] : 0;
  }

  void count_for_allocation(Line line, AllocationCount what, std::uint64_t amount) {
    if (counters.allocations.empty()) {
      return;
    }
    if (const auto allocation = allocations->find(line)) {
      counters.allocations[*allocation][what] += amount;
    }
  }
};

enum class Phase : std::uint8_t { Ends, Middle, Return };
template <>
inline constexpr auto kLastValue<Phase> = Phase::Return;

/// When in a window a part runs.
struct Timing {
  Phase phase = Phase::Ends;
  Time lead = 0;
  /// If not 0, the part is the twin of the one before it: the two run together on one thread, and
  /// may send each other messages that take at least this long.
  Time twin_latency = 0;
};

/// A part's place in the simulation.
struct Seat {
  std::uint32_t id = 0;
  Group* group = nullptr;
  Timing timing;
};

class alignas(kHostLineBytes) Part {
 public:
  Part(Seat seat, Clock clock) : seat_(seat), clock_(clock) {}
  Part(const Part&) = delete;
  Part& operator=(const Part&) = delete;
  virtual ~Part() = default;

  const Seat& seat() const { return seat_; }
  const Clock& clock() const { return clock_; }

  /// Winds the clock back to 0 for a new kernel, with the part awake.
  void rewind();
  /// Takes in what the parts of these groups have sent it.
  void receive(std::span<const std::uint32_t> senders);
  /// Steps through the cycles before `end` in which the part can act.
  void run_until(Time end);
  /// Steps through every cycle before `end`, as a check on run_until.
  void tick_until(Time end);
  /// When the part can next act, unless a message comes first; kNever if only a message can wake
  /// it.
  Time wake_time() const { return clock_.time_of(wake_); }

  /// Adds the memory that it uses in most windows.
  virtual void list_memory(HotMemory& /*memory*/) const {}
  /// Adds how busy its resources were during the kernel.
  virtual void add_usage(ResourceUsage& usage) const = 0;

 protected:
  /// Does one cycle's work, and returns the next cycle in which there may be any. It must do
  /// nothing at all in the cycles between, so that skipping them cannot change a result.
  virtual Cycle step(Cycle now) = 0;
  /// Steps from `first` through the cycles before `end` in which there may be work, and returns the
  /// next. A busy part overrides this to call step_natively() where its step() can be inlined.
  virtual Cycle run(Cycle first, Cycle end);
  /// Collects each inbox, and returns the cycle in which the first new message arrives.
  virtual Cycle collect(std::span<const std::uint32_t> senders) = 0;

  template <typename Step>
  Cycle step_natively(Cycle first, Cycle end, Step step) {
    return run_natively([first, end, step, &preloader = group().preloader] {
      Cycle now = first;
      while (now < end) {
        preloader.load_some();
        now = std::max(step(now), now + 1);
      }
      return now;
    });
  }

  Group& group() const { return *seat_.group; }
  Counters& counters() const { return seat_.group->counters; }

 private:
  Seat seat_;
  Clock clock_;
  Cycle wake_ = 0;
  Cycle ticked_ = 0;
};

}  // namespace gpusim
