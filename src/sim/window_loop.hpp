#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <functional>
#include <vector>

#include "base/host_memory.hpp"
#include "sim/seating.hpp"
#include "sim/worker_pool.hpp"

namespace gpusim {

enum class Pace : std::uint8_t {
  Windows,  ///< Each part runs a window at a time, and only the cycles in which it can act.
  Ticks,    ///< Every part runs every cycle, in step. Slow: it exists to check the other.
};

/// Advances time for all parts, a window at a time, and carries their messages. fabric/part.hpp
/// says why that is safe.
class WindowLoop {
 public:
  /// `seating` must be complete.
  WindowLoop(Seating& seating, Time window, Pace pace);

  /// Runs from time 0 until no part has anything left to do, calling `on_window` with the end of
  /// each window. If parts throw, the exception that reaches the caller does not depend on the
  /// threads.
  void run(const std::function<void(Time)>& on_window = {});

 private:
  /// A part, and its twin if it has one.
  struct Member {
    Part* part = nullptr;
    Part* twin = nullptr;
    std::uint32_t id = 0;
    Time lead = 0;
    Time wake = 0;  ///< Less the lead, like all the loop's times.
    std::uint32_t turns = 0;
    HotMemory memory;
  };

  /// The loop's own state for one group.
  struct alignas(kHostLineBytes) Crew {
    EnumArray<Phase, std::vector<Member>> members;
    std::vector<std::uint32_t> senders;
    Time next_event = 0;
    EnumArray<Phase, std::uint32_t> members_run;
    std::uint32_t failed_part = 0;
    std::exception_ptr failure;
  };

  Time rewind();
  void run_phase(Phase phase);
  void run_group(std::uint32_t index);
  bool is_due(const Member& member) const;
  void run_member(Crew& crew, Member& member);
  static void list_memory(Member& member);
  void run_twins(Crew& crew, const Member& member);
  void deliver(Crew& crew, Part& part, std::uint32_t id);
  void advance(Part& part, Time end) const;
  void rethrow_first_failure();

  Seating& seating_;
  const Time window_;
  const Pace pace_;
  Time end_ = 0;
  Phase phase_ = Phase::Ends;
  std::vector<Crew> crews_;
  WorkerPool workers_;
};

}  // namespace gpusim
