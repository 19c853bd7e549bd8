#include "emulate/grid/steps.hpp"

#include <utility>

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

void StepLog::write_arguments(WarpId warp, std::uint32_t place, LaneMask lanes,
                              std::span<const AccessRecord> sets) {
  entries_.push_back(
      {Entry::Kind::Arguments, warp, place, static_cast<std::uint32_t>(sets.size()), lanes});
  records_.insert(records_.end(), sets.begin(), sets.end());
}

void StepLog::write_copy(WarpId warp, std::uint32_t place, LaneMask lanes, const TracedCopy& copy) {
  entries_.push_back({Entry::Kind::Copy, warp, place, 1, lanes});
  copies_.push_back(copy);
}

void StepLog::replay(StepSink& sink) const {
  std::span<const AccessRecord> records = records_;
  const auto take_records = [&](std::uint32_t count) {
    return std::exchange(records, records.subspan(count)).first(count);
  };
  auto copy = copies_.begin();
  for (const Entry& entry : entries_) {
    switch (entry.kind) {
      case Entry::Kind::Run:
        sink.write_run(entry.warp, entry.place, entry.count, entry.lanes);
        break;
      case Entry::Kind::Access:
        sink.write_access(entry.warp, entry.place, take_records(entry.count));
        break;
      case Entry::Kind::Barrier:
        sink.write_barrier(entry.warp, entry.place, entry.lanes, entry.barrier);
        break;
      case Entry::Kind::Arguments:
        sink.write_arguments(entry.warp, entry.place, entry.lanes, take_records(entry.count));
        break;
      case Entry::Kind::Copy:
        sink.write_copy(entry.warp, entry.place, entry.lanes, *copy++);
        break;
    }
  }
}

void StepLog::clear() {
  entries_.clear();
  records_.clear();
  copies_.clear();
}

}  // namespace gpusim::ptx
