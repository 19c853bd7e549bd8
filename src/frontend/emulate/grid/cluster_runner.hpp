#pragma once

#include "emulate/grid/block_runner.hpp"

namespace gpusim::ptx {

/// Runs the blocks of one cluster in turns, since they may wait for each other. In a launch with no
/// clusters, each block is one.
class ClusterRunner {
 public:
  ClusterRunner(const Grid& grid, const WarpFactory& make_warps);
  ClusterRunner(const ClusterRunner&) = delete;
  ClusterRunner& operator=(const ClusterRunner&) = delete;

  /// Each block gets `turn`, with its own number.
  void start(std::uint64_t cluster, Turn turn);
  /// Returns true when the blocks have ended, or false once their warps have done nothing but poll
  /// for `patience` rounds, and so may be waiting for another cluster. Throws ThreadError or
  /// OutOfTurn.
  bool advance(unsigned patience);
  /// Whether the last advance() did anything but poll.
  bool has_moved() const { return has_moved_; }
  /// After an advance() that returned false.
  [[noreturn]] void fail_polling(const Fault& fault) const;

  void send_steps_to(StepSink* steps);
  Word instructions() const;
  GridReport report() const;

 private:
  Progress run_round();
  bool has_ended() const;
  std::vector<WarpExecutor*> live_warps() const;
  bool give_up_a_wait(Word most_reluctance);
  void fail_blocked() const;

  const Grid& grid_;
  ClusterState state_;
  std::vector<std::unique_ptr<BlockRunner>> blocks_;
  const BlockRunner* last_polling_ = nullptr;
  Word polled_rounds_ = 0;  ///< In a row.
  bool has_moved_ = false;
};

}  // namespace gpusim::ptx
