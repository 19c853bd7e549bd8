// The warps of a block and its barriers, for PTX and for machine code alike.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "emulate/grid/block_state.hpp"
#include "isa/checks.hpp"

namespace gpusim::ptx {

/// A warp's arrival at a barrier.
struct Arrival {
  BarrierFields barrier;
  unsigned voters = 0;  ///< For a barrier that reduces a predicate.
  unsigned true_votes = 0;
  LaneMask lanes = 0;
  Location location;              ///< Of the first lanes' instruction.
  unsigned lane = 0;              ///< One of those.
  std::optional<Deed> elsewhere;  ///< A lane that waits at another source line.

  /// Adds some of the warp's lanes.
  void add(LaneMask more, Location where);
};

/// Why a warp has stopped running.
enum class Pause : std::uint8_t {
  Finished,
  Barrier,
  Polling,   ///< It seems to wait for another warp's store.
  LongTurn,  ///< It lets the others run, in case it does.
  Blocked,   ///< It waits at one of Hopper's barriers, and has done nothing in this turn.
};

/// Why a warp cannot go on.
struct Blockage {
  /// Of several waits that cannot end, the one with the first of these is the likeliest cause.
  enum class Lack : std::uint8_t { Bytes, Arrivals, Warps };

  Lack lack = Lack::Warps;
  std::string description;  ///< Continues the name of a thread.
};

// When no warp can go on, the one with the least reluctance gives up its wait.
constexpr Word kSlightReluctance = 64;
constexpr Word kNeverGivesUp = UINT64_MAX;

/// The most that any warp did in a round of turns.
enum class Progress : std::uint8_t { None, Polled, Moved };

class WarpExecutor {
 public:
  virtual ~WarpExecutor() = default;

  /// For the block that its BlockState has just started.
  virtual void start() = 0;
  /// Throws ThreadError for whatever a thread must not do.
  virtual Pause run() = 0;

  /// After Pause::Barrier.
  virtual const Arrival& arrival() const = 0;
  /// Releases the warp from the barrier, given the votes of all threads that arrived.
  virtual void release(const Arrival& total) = 0;
  /// Nothing unless it waits at one of Hopper's barriers.
  virtual std::optional<Blockage> blockage() { return std::nullopt; }
  virtual Word reluctance() { return kNeverGivesUp; }
  virtual void give_up() {}
  /// Throws ThreadError, naming a thread that waits or polls, and its line.
  [[noreturn]] virtual void fail_waiting(const Fault& fault) const = 0;
};

using Warps = std::vector<std::unique_ptr<WarpExecutor>>;
/// Makes the warps of a block.
using WarpFactory = std::function<Warps(BlockState&)>;

/// Runs the warps of one block, each for as long as it can go on.
class BlockRunner {
 public:
  BlockRunner(const Grid& grid, ClusterState& cluster, unsigned rank, const WarpFactory& make_warps)
      : state(grid, cluster, rank), warps_(make_warps(state)) {}
  BlockRunner(const BlockRunner&) = delete;
  BlockRunner& operator=(const BlockRunner&) = delete;

  void start(const Turn& turn);
  /// Gives each warp a turn. Throws ThreadError or OutOfTurn.
  Progress run_round();
  /// Appends the warps that have not finished.
  void add_live_warps(std::vector<WarpExecutor*>& warps) const;
  /// After a round in which a warp polled.
  [[noreturn]] void fail_polling(const Fault& fault) const;

  BlockState state;

 private:
  struct Barrier {
    std::uint64_t arrived = 0;
    unsigned arrivals = 0;  ///< A warp that does not wait may arrive twice.
    std::uint64_t waiting = 0;
    Arrival total;
    RaceDetector::Clock clock{};
  };

  Progress take_turn(unsigned warp);
  void arrive(unsigned warp);
  void release_if_full(Barrier& barrier);
  void check_attendance(const Barrier& barrier);
  void report_races();

  Warps warps_;
  std::array<Barrier, kBarrierCount> barriers_;
  std::uint64_t live_ = 0;
  std::uint64_t runnable_ = 0;
  unsigned used_barriers_ = 0;  ///< One more than the highest that a warp has arrived at.
  unsigned last_polling_ = 0;
};

}  // namespace gpusim::ptx
