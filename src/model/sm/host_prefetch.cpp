// What the host should load into its own caches before an SM needs it. None of this models the GPU
// or changes a result.
#include "sm/sm.hpp"

namespace gpusim {
namespace {

/// By how many lines the prefetch of the L1's tags leads the tag stage.
constexpr std::size_t kLinesAhead = 6;
constexpr std::size_t kMostFillsAhead = 128;
/// A warp's own state, its stream's, and the address bases that most kernels use.
constexpr std::size_t kHotWarpBytes = 4 * kHostLineBytes;
/// A block's counts and its first barrier.
constexpr std::size_t kHotBlockBytes = 2 * kHostLineBytes;

}  // namespace

void Sm::list_working_set(WorkingSet& memory) const {
  memory.add(this, sizeof *this);
  for (const SubCore& sub_core : sub_cores_) {
    memory.add(&sub_core, sizeof sub_core);
    sub_core.scheduler.list_working_set(memory);
    sub_core.shared_queue.list_working_set(memory);
    sub_core.constant_queue.list_working_set(memory);
  }
  load_store_.list_working_set(memory);
  data_path_.list_working_set(memory);
  const Residency* listed = nullptr;
  for (const Warp& warp : warps_) {
    if (warp.state == Warp::State::Idle) {
      continue;
    }
    if (warp.kernel != listed) {
      listed = warp.kernel;
      memory.add(listed, kHostLineBytes);
      memory.add(&listed->account->meters[sub_core_meters_.place()],
                 meter_count_ * sizeof(std::int64_t));
    }
    if (warp.index_in_block == 0) {
      memory.add(&blocks_[warp.block], kHotBlockBytes);
      memory.add(blocks_[warp.block].warps.data(), 1);
    }
    const std::size_t first = std::size_t{warp.index} * scoreboard_size_;
    memory.add(&warp, kHotWarpBytes);
    memory.add(&readiness_[first], scoreboard_size_ * sizeof(Readiness));
    memory.add(&loads_in_flight_[first], scoreboard_size_ * sizeof(LoadCount));
    memory.add(warp.stream.upcoming_bytes(), 1);
  }
}

void LoadStoreUnit::list_working_set(WorkingSet& memory) const {
  l1_.list_working_set(memory);
  queue_.list_working_set(memory);
  lines_.list_working_set(memory);
  data_queue_.list_working_set(memory);
  memory.add(misses_);
  accesses_.list_working_set(memory);
}

/// For the line that was just queued, if the queue is too short for the function below to see it.
void LoadStoreUnit::host_prefetch_queued_line() const {
  if (lines_.size() <= kLinesAhead) {
    l1_.host_prefetch_set(lines_[lines_.size() - 1].line);
  }
}

void LoadStoreUnit::host_prefetch_later_line() const {
  if (lines_.size() > kLinesAhead) {
    l1_.host_prefetch_set(lines_[kLinesAhead].line);
  }
}

void L1Cache::list_working_set(WorkingSet& memory) const {
  replies_.list_working_set(memory);
  requests_.list_working_set(memory);
  mshrs_.list_working_set(memory);
}

void L1Cache::host_prefetch_set(Line line) const {
  tags_.host_prefetch_way_and_set(SetDirectory::slot_of(tags_.set_for(line), 0));
}

/// For the lines that the replies before `end` will fill.
void L1Cache::host_prefetch_fills(Cycle end) const {
  for (const auto& [order, reply] : replies_.upcoming(end, kMostFillsAhead)) {
    if (reply.kind == RequestKind::Read && (reply.id & kUncached) == 0) {
      tags_.host_prefetch_way_and_set(reply.id);
    }
  }
}

}  // namespace gpusim
