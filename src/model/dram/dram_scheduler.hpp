#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/pool.hpp"
#include "dram/dram_timing.hpp"
#include "interconnect/gpu_part.hpp"
#include "interconnect/messages.hpp"
#include "policy/dram.hpp"

namespace gpusim {

/// A channel's request queues, and the choice of its next command. Unless policies say otherwise
/// it is first-ready, first-come-first-served (FR-FCFS) with open pages: row hits go first, up to
/// dram.row_hit_limit, and then a bank's oldest request. dram_policies.cpp has the other cases.
///
/// It serves one direction, reads or writes, at a time. For that direction it lists the banks that
/// need a column command and those that need a row activated, each in the order in which they came
/// to need it. The next command is thus nearly always for one of the first few banks, however many
/// requests wait.
class DramScheduler {
 public:
  struct Served {
    DramRequest request;
    Cycle data_end = 0;  ///< When the last of its data has crossed the bus.
    bool row_hit = false;
  };

  DramScheduler(const GpuConfig& gpu, GpuPart& channel, std::uint32_t index, DramTiming& timing);

  /// The queues must be empty.
  void reset();

  void enqueue(const DramRequest& request, unsigned bank, std::uint64_t row);
  std::uint32_t queued(Direction direction) const { return queued_[direction]; }
  bool has_policies() const { return policy_ || page_policy_; }
  Direction direction() const { return direction_; }
  [[gnu::noinline]] void switch_direction();
  /// Must be called when something else, such as a refresh, has closed a bank's row.
  void update_bank(unsigned bank);

  /// Issues the read or write that is first in line, if the timing allows one.
  std::optional<Served> issue_column_command(Cycle now);
  /// Opens every row that is needed and that the timing allows.
  void activate_rows(Cycle now);
  /// A cycle before which no command can issue.
  Cycle next_command() const;

  void list_working_set(WorkingSet& memory) const;

 private:
  struct Queued {
    DramRequest request;
    std::uint64_t row = 0;
    std::uint64_t arrival = 0;  ///< Its place in the order of arrival.
  };
  using QueuedId = Pool<Queued>::Id;

  enum class Command : std::uint8_t { None, Activate, Column };

  struct Bank {
    EnumArray<Direction, PoolList> queues;
    std::uint32_t row_accesses = 0;  ///< Since its row was opened.
    Command next = Command::None;
  };

  /// The banks that need one kind of command.
  struct BankList {
    std::vector<std::uint8_t> banks;
    /// A lower bound on when one of them is ready. Commands only delay a bank, so the bound is
    /// recomputed only once it has passed with no bank ready.
    Cycle earliest = kNever;
  };

  /// The request that a policy has chosen in a bank.
  struct Choice {
    QueuedId id = kNoPoolItem;
    std::int64_t priority = 0;
    std::uint64_t arrival = 0;

    bool precedes(const Choice& other) const {
      return priority != other.priority ? priority > other.priority : arrival < other.arrival;
    }
  };

  Command fr_fcfs_command(unsigned bank) const;
  Served serve(unsigned bank, Cycle now);
  const Queued& oldest_in(unsigned bank) const {
    return requests_[requests_.first(banks_[bank].queues[direction_])];
  }
  BankList& list_for(Command command) {
    return command == Command::Activate ? to_activate_ : to_access_;
  }

  // dram_policies.cpp
  void choose_policies();
  [[gnu::noinline]] void update_bank_by_policy(unsigned bank);
  Choice choose_in(unsigned bank) const;
  policy::DramAccess access_of(const Queued& queued, unsigned bank) const;
  bool has_row_hit(unsigned bank, Direction direction) const;
  [[gnu::noinline]] void tell_policies(const Queued& served, unsigned bank);

  const GpuConfig& gpu_;
  GpuPart& channel_;
  const std::uint32_t index_;
  const std::uint32_t row_hit_limit_;
  DramTiming& timing_;
  // Each is null if it is the default.
  std::unique_ptr<policy::DramScheduler> policy_;
  std::unique_ptr<policy::Page> page_policy_;

  Direction direction_ = Direction::Read;
  std::uint64_t arrivals_ = 0;
  EnumArray<Direction, std::uint32_t> queued_;
  BankList to_activate_;
  BankList to_access_;
  std::vector<Bank> banks_;
  Pool<Queued> requests_;
  std::vector<Choice> chosen_;  ///< For each bank, if a policy schedules.
};

inline Direction direction_of(const DramRequest& request) {
  return request.kind == RequestKind::Read ? Direction::Read : Direction::Write;
}

}  // namespace gpusim
