#pragma once

#include <deque>

#include "emulate/grid/cluster_runner.hpp"

namespace gpusim::ptx {

/// Runs the blocks of a launch in order. One that waits for a later block stays resident while
/// those start. In a launch with clusters, what is said here of a block holds for a cluster.
class GridRunner {
 public:
  struct Options {
    StepSink* steps = nullptr;  ///< Null if the launch is not traced.
    /// The sink takes the steps of several blocks at once. Otherwise those of later blocks are
    /// held.
    bool interleaves_blocks = false;
    unsigned threads = 1;
    /// The first blocks are checked for races, for about so many instructions, and then only some.
    Word checked_instructions = 0;
    std::function<void(Word clusters_done)> on_progress;
  };

  /// Sets Grid::on_long_block.
  GridRunner(Grid& grid, WarpFactory make_warps, Options options);

  /// Throws ThreadError.
  GridReport run();

 private:
  /// The rounds of polling after which a block is taken to wait for a later one.
  static constexpr unsigned kPatience = 16;

  struct Resident {
    std::unique_ptr<ClusterRunner> runner;
    std::unique_ptr<StepLog> log;
    bool has_ended = false;
  };

  /// A block that runs ahead of its turn.
  struct Attempt {
    Overlay overlay;
    StepLog log;
    GridReport report;
    bool has_ended = false;
  };

  Turn turn_of(std::uint64_t cluster, StepSink* steps) const;
  std::unique_ptr<ClusterRunner> take_runner();
  void retire(const GridReport& report);
  void run_in_turn();
  void report_progress() const { options_.on_progress(next_ * grid_.geometry.cluster_blocks()); }

  // In resident_blocks.cpp.
  void run_resident(std::unique_ptr<ClusterRunner> waiting);
  bool admit(std::deque<Resident>& residents);
  void retire_ended(std::deque<Resident>& residents);

  // In running_ahead.cpp.
  bool can_run_ahead() const;
  void run_batch();
  void attempt_blocks(std::span<Attempt> attempts);
  void write_committed();

  const Grid& grid_;
  const WarpFactory make_warps_;
  const Options options_;
  const std::uint64_t clusters_ = grid_.geometry.clusters().volume();

  std::uint64_t next_ = 0;  ///< The first block that has not ended in its turn.
  std::uint64_t checked_clusters_ = 1;
  Word longest_cluster_ = 0;
  GridReport report_;
  std::vector<std::unique_ptr<ClusterRunner>> idle_;

  std::vector<Attempt> attempts_;
  /// The last batch's, whose steps are written while the next batch runs.
  std::vector<Attempt> committed_;
  std::vector<const StepLog*> unwritten_;
  std::uint64_t failed_attempts_ = 0;
};

}  // namespace gpusim::ptx
