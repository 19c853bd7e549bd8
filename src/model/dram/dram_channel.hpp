#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/pool.hpp"
#include "dram/dram_timing.hpp"
#include "interconnect/crossbar.hpp"
#include "policy/dram.hpp"

namespace gpusim {

/// A DRAM channel's controller. Unless policies say otherwise, it serves first ready, first come,
/// first served, and leaves rows open.
///
/// It reads or it writes, in batches, since turning the bus around is slow. For the present
/// direction it keeps two lists of banks in the order in which they came to want something: those
/// with a request for their open row, and those that need another row. So the next command is
/// nearly always for one of the first few banks, however many requests wait.
class DramChannel final : public Part {
 public:
  DramChannel(Seat seat, const GpuConfig& gpu, const Crossbar& crossbar, std::uint32_t index);

  void start_kernel();
  Inbox<DramRequest>& requests() { return inbox_; }
  void list_memory(HotMemory& memory) const override;
  void add_usage(ResourceUsage& usage) const override;

 private:
  struct Waiting {
    DramRequest request;
    std::uint64_t row = 0;
    std::uint64_t age = 0;  ///< Lower is older.
  };

  enum class Want : std::uint8_t { Nothing, Row, Transfer };

  struct Bank {
    EnumArray<Direction, PoolList> queues;
    std::uint32_t served = 0;  ///< Since its row was opened.
    Want want = Want::Nothing;
  };

  /// The banks that want one thing.
  struct Lineup {
    std::vector<std::uint8_t> banks;
    /// None is ready before this. Commands only put a bank's time off, so it need be worked out
    /// again only when it has come and none was ready.
    Cycle bound = kNever;
  };

  /// The request that a policy has a bank serve next.
  struct Choice {
    Pool<Waiting>::Id id = kNoPoolItem;
    std::int64_t priority = 0;
    std::uint64_t age = 0;

    bool precedes(const Choice& other) const {
      return priority != other.priority ? priority > other.priority : age < other.age;
    }
  };

  Cycle step(Cycle now) override;
  Cycle run(Cycle first, Cycle end) override;
  Cycle collect(std::span<const std::uint32_t> senders) override { return inbox_.collect(senders); }

  bool has_room_for_first() const;
  void accept(const DramRequest& request, Cycle now);
  void turn_around_if_due();
  [[gnu::noinline]] void turn_around();
  const Waiting& oldest_in(unsigned bank) const {
    return waiting_[waiting_.first(banks_[bank].queues[direction_])];
  }
  Want want_of(unsigned bank) const;
  Lineup& lineup_for(Want want) { return want == Want::Row ? wanting_row_ : wanting_transfer_; }
  void review(unsigned bank);

  void transfer_if_ready(Cycle now);
  void transfer(unsigned bank, Cycle now);
  void reply(const DramRequest& request, Cycle departure);
  void count_access(const DramRequest& request, bool row_hit);
  void open_rows(Cycle now);
  Cycle next_command() const;

  // dram_policies.cpp
  void choose_policies();
  [[gnu::noinline]] Cycle answer_at_once(Cycle now);
  [[gnu::noinline]] void review_by_policy(unsigned bank);
  Choice choose_in(unsigned bank) const;
  policy::DramAccess access_of(const Waiting& waiting, unsigned bank) const;
  bool has_row_hit(unsigned bank, Direction direction) const;
  [[gnu::noinline]] void tell_policies(const Waiting& served, unsigned bank);

  const DramConfig& config_;
  const policy::Choices& choices_;
  const Crossbar& crossbar_;
  const std::uint32_t index_;
  // Each is null if it is the built-in one.
  std::unique_ptr<policy::DramScheduler> scheduler_;
  std::unique_ptr<policy::Page> page_policy_;

  Direction direction_ = Direction::Read;
  std::uint32_t served_in_batch_ = 0;
  std::uint64_t accepted_ = 0;
  EnumArray<Direction, std::uint32_t> queued_;
  Lineup wanting_row_;
  Lineup wanting_transfer_;
  std::vector<Bank> banks_;
  Pool<Waiting> waiting_;
  DramTiming timing_;
  Inbox<DramRequest> inbox_;
  std::vector<Choice> chosen_;  ///< For each bank, if there is a scheduler.
};

}  // namespace gpusim
