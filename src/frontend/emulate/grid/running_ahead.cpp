// The part of GridRunner that uses several cores. The blocks of a batch run at once, each on the
// memory as it was before the batch, with its stores kept in an Overlay. They then commit in order.
// One that read what an earlier block has since changed runs again in its turn, so the results and
// the trace are those of running every block in order.

#include <algorithm>
#include <atomic>

#include "base/parallel.hpp"
#include "emulate/grid/grid_runner.hpp"

namespace gpusim::ptx {
namespace {

/// A thread's share of a batch, in warp instructions: enough to pay for starting the thread.
constexpr Word kBatchInstructions = 1 << 16;
constexpr std::uint64_t kMostBlocksAThread = 1024;
/// The steps of a traced block are held in memory, which bounds its length.
constexpr Word kLongestHeldBlock = 1 << 19;
/// A block that reads stale memory may loop for ever, so it stops at this multiple of the longest.
constexpr Word kLengthAllowance = 4;

bool has_written_texture(const Memory& memory) {
  return std::ranges::any_of(memory.textures, [&](const Texture& texture) {
    const Buffer* buffer = memory.global.nearest(texture.start);
    return buffer != nullptr && buffer->written_in == memory.launches;
  });
}

}  // namespace

/// The first block runs alone, which shows how long blocks are and which buffers they write.
bool GridRunner::can_run_ahead() const {
  const std::uint64_t left = clusters_ - next_;
  const bool is_worthwhile = options_.threads > 1 && next_ > 0 && left > 1 &&
                             left >= kBatchInstructions / std::max<Word>(longest_cluster_, 1) &&
                             failed_attempts_ <= options_.threads / 2 + next_ / 4;
  // Textures and surfaces reach memory past the overlay.
  return is_worthwhile && grid_.workspace == 0 && !grid_.conduct.writes_surfaces &&
         (options_.steps == nullptr || longest_cluster_ <= kLongestHeldBlock) &&
         !(grid_.conduct.reads_textures && has_written_texture(grid_.memory));
}

void GridRunner::run_batch() {
  // Batches grow with the blocks done, so a kernel whose blocks conflict wastes little.
  const std::uint64_t each = std::clamp<std::uint64_t>(
      std::min(kBatchInstructions / std::max<Word>(longest_cluster_, 1), next_), 1,
      kMostBlocksAThread);
  const std::uint64_t first = next_;
  const std::size_t count = std::min(each * options_.threads, clusters_ - first);
  attempts_.resize(std::max(attempts_.size(), count));
  attempt_blocks(std::span(attempts_).first(count));
  std::swap(attempts_, committed_);
  report_.wrote_new_buffer = false;
  // Reads of a buffer that nothing was known to write have not been kept, and cannot be checked.
  while (next_ - first < count && !report_.wrote_new_buffer) {
    const Attempt& attempt = committed_[next_ - first];
    if (attempt.has_ended && attempt.overlay.is_current()) {
      if (options_.steps != nullptr) {
        unwritten_.push_back(&attempt.log);
      }
      attempt.overlay.commit();
      retire(attempt.report);
    } else {
      ++failed_attempts_;
      run_in_turn();
    }
  }
}

void GridRunner::attempt_blocks(std::span<Attempt> attempts) {
  const Word most = std::max(kLengthAllowance * longest_cluster_, kBatchInstructions);
  const auto workers =
      static_cast<unsigned>(std::min<std::size_t>(options_.threads, attempts.size()));
  while (idle_.size() < workers) {
    idle_.push_back(std::make_unique<ClusterRunner>(grid_, make_warps_));
  }
  std::atomic<std::size_t> next = 0;
  parallel_for(workers, workers, [&](std::size_t worker) {
    if (worker == 0) {
      write_committed();
    }
    ClusterRunner& runner = *idle_[worker];
    for (std::size_t place = next++; place < attempts.size(); place = next++) {
      Attempt& attempt = attempts[place];
      attempt.overlay.clear();
      attempt.log.clear();
      Turn turn = turn_of(next_ + place, &attempt.log);
      turn.overlay = &attempt.overlay;
      turn.most_instructions = most;
      try {
        runner.start(next_ + place, turn);
        attempt.has_ended = runner.advance(kPatience);
        attempt.report = runner.report();
      } catch (const OutOfTurn&) {
        attempt.has_ended = false;
      }
    }
  });
}

void GridRunner::write_committed() {
  for (const StepLog* log : std::exchange(unwritten_, {})) {
    log->replay(*options_.steps);
  }
}

}  // namespace gpusim::ptx
