// What the host should load into its own caches before an SM needs it. None of this models the GPU
// or changes a result.
#include <algorithm>
#include <array>
#include <utility>

#include "sm/sm.hpp"

namespace gpusim {
namespace {

/// By how many lines the prefetch of the L1's tags leads the tag stage.
constexpr std::size_t kLinesAhead = 6;
constexpr std::size_t kMostRepliesAhead = 128;
/// A warp's own state, its stream's, and the address bases that most kernels use.
constexpr std::size_t kHotWarpBytes = 4 * kHostLineBytes;
/// Most of a larger scoreboard is not used in any one window.
constexpr std::size_t kHotScoreboardEntries = 48;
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
  data_path_.list_working_set(memory);
  load_store_.list_working_set(memory);
  if (runs_async_) {
    async_.list_working_set(memory);
  }
  const std::size_t hot_entries = std::min<std::size_t>(scoreboard_size_, kHotScoreboardEntries);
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
    memory.add(&loads_in_flight_[first], hot_entries * sizeof(LoadCount));
    memory.add(warp.stream.upcoming_bytes(), 1);
    if (runs_async_) {
      memory.add(&warp.async, sizeof warp.async);
    }
  }
}

/// A reply leads to its line, that to the access which waits for it, and that to a warp. The host
/// follows each step for all of a window's replies together, so that their cache misses overlap.
void Sm::host_prefetch_for_replies(Cycle end) const {
  unsigned last = ~0U;
  load_store_.host_prefetch_for_replies(end, [&](unsigned warp, bool wakes) {
    if (!wakes) {
      host_prefetch(&warps_[warp]);
    } else if (std::exchange(last, warp) != warp) {
      const std::size_t first = std::size_t{warp} * scoreboard_size_;
      const std::size_t entries = std::min<std::size_t>(scoreboard_size_, kHotScoreboardEntries);
      host_prefetch(&warps_[warp], kHotWarpBytes);
      host_prefetch(&readiness_[first], (entries + 7) * sizeof(Readiness));
      host_prefetch(&loads_in_flight_[first]);
    }
  });
}

template <typename Visit>
void LoadStoreUnit::host_prefetch_for_replies(Cycle end, Visit visit_warp) const {
  std::array<AccessId, kMostRepliesAhead> ids;
  std::size_t count = 0;
  l1_.host_prefetch_for_replies(
      end, [&](unsigned warp) { visit_warp(warp, false); },
      [&](AccessId id) {
        accesses_.host_prefetch(id);
        ids[count++] = id;
      });
  for (const AccessId id : std::span(ids).first(count)) {
    visit_warp(accesses_[id].origin.warp, true);
  }
}

template <typename VisitWarp, typename VisitAccess>
void L1Cache::host_prefetch_for_replies(Cycle end, VisitWarp visit_writer,
                                        VisitAccess visit_access) const {
  std::array<Slot, kMostRepliesAhead> slots;
  std::size_t count = 0;
  for (const auto& [order, reply] : replies_.upcoming(end, kMostRepliesAhead)) {
    if (reply.kind == RequestKind::Read && (reply.id & kUncached) == 0) {
      tags_.host_prefetch_way_and_set(reply.id);
      slots[count++] = reply.id;
    } else if (reply.kind == RequestKind::Write) {
      visit_writer(reply.warp());
    }
  }
  const std::span<const Slot> filled = std::span(slots).first(count);
  for (const Slot slot : filled) {
    mshrs_.host_prefetch(tags_[slot].mshr_targets);
  }
  for (const Slot slot : filled) {
    if (const std::uint32_t* access = mshrs_.last_target(tags_[slot].mshr_targets)) {
      visit_access(*access);
    }
  }
}

void AsyncUnits::list_working_set(WorkingSet& memory) const {
  memory.add(tensor_cores_);
  for (const WgmmaUnit& tensor_core : tensor_cores_) {
    tensor_core.list_working_set(memory);
  }
  tma_.list_working_set(memory);
  memory.add(suspended_);
  memory.add(blocks_);
  for (const Block& block : blocks_) {
    block.mbarriers.list_working_set(memory);
  }
}

void Tma::list_working_set(WorkingSet& memory) const {
  copies_.list_working_set(memory);
  queue_.list_working_set(memory);
}

void LoadStoreUnit::list_working_set(WorkingSet& memory) const {
  memory.add(misses_);
  l1_.list_working_set(memory);
  queue_.list_working_set(memory);
  data_queue_.list_working_set(memory);
  accesses_.list_working_set(memory);
  lines_.list_working_set(memory);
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
  tags_.host_prefetch_way_and_set(SetDirectory::slot_of(tags_.set_of_line(line), 0));
}

}  // namespace gpusim
