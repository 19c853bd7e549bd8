#include "emulate/grid/steps.hpp"

namespace gpusim::ptx {

void StepLog::write_run(WarpId warp, std::uint32_t first, std::uint32_t count, LaneMask lanes) {
  entries_.push_back({Entry::Kind::Run, warp, first, count, lanes});
}

void StepLog::write_access(WarpId warp, std::uint32_t place,
                           std::span<const AccessRecord> records) {
  entries_.push_back(
      {Entry::Kind::Access, warp, place, static_cast<std::uint32_t>(records.size())});
  records_.insert(records_.end(), records.begin(), records.end());
}

void StepLog::write_barrier(WarpId warp, std::uint32_t place, LaneMask lanes,
                            BarrierFields barrier) {
  entries_.push_back({Entry::Kind::Barrier, warp, place, 1, lanes, barrier});
}

void StepLog::replay(StepSink& sink) const {
  std::span<const AccessRecord> records = records_;
  for (const Entry& entry : entries_) {
    if (entry.kind == Entry::Kind::Run) {
      sink.write_run(entry.warp, entry.place, entry.count, entry.lanes);
    } else if (entry.kind == Entry::Kind::Access) {
      sink.write_access(entry.warp, entry.place, records.first(entry.count));
      records = records.subspan(entry.count);
    } else {
      sink.write_barrier(entry.warp, entry.place, entry.lanes, entry.barrier);
    }
  }
}

void StepLog::clear() {
  entries_.clear();
  records_.clear();
}

}  // namespace gpusim::ptx
