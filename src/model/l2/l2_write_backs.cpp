// How a slice cleans its dirty lines.
#include "l2/l2_slice.hpp"

namespace gpusim {

void L2Slice::enforce_dirty_limits(const Lookup& lookup) {
  while (const std::optional<L2Tags::WriteBack> write_back =
             tags_.clean_excess(lookup.place, lookup.request.launch)) {
    write_back_with_run(*write_back, lookup);
  }
}

/// The dirty lines that share a run of a DRAM row are written together, so that the row opens once
/// for them. Each line's own set would clean it at another time. Lines that need a read first are
/// left to themselves.
void L2Slice::write_back_with_run(const L2Tags::WriteBack& write_back, const Lookup& cause) {
  if (write_back.write == 0) {
    return;
  }
  start_write_back(write_back, cause);
  for (Line other = 1; other < run_lines_ && write_back.fill == 0; ++other) {
    SliceRequest neighbour{{.line = write_back.line ^ other}};
    const L2Tags::Slot slot =
        tags_.find(tags_.locate(index_of(neighbour).set, neighbour.request.line));
    if (slot != L2Tags::kAbsent && tags_.dirty_in_whole_sectors(slot)) {
      start_write_back(tags_.write_back(slot, cause.request.launch), cause);
    }
  }
}

/// A write-back is counted for the request that causes it, as the hardware's counters do. One with
/// partly written sectors reads them first, and writes once their data has come.
void L2Slice::start_write_back(const L2Tags::WriteBack& write_back, const Lookup& cause) {
  Counts<MachineCount>& machine = cause.account.machine;
  machine[MachineCount::L2FillBytes] += bytes_of(write_back.fill);
  machine[MachineCount::L2WriteBackBytes] += bytes_of(write_back.write);
  machine[MachineCount::L2InheritedWriteBackBytes] += bytes_of(write_back.inherited);
  DramRequest request{.line = write_back.line,
                      .id = kNoRequester,
                      .kind = RequestKind::Write,
                      .sectors = write_back.write,
                      .launch = cause.request.launch};
  if (write_back.fill != 0) {
    // The write keeps its credit, and its launch from ending, while it waits.
    --write_credits_;
    ++cause.account.in_flight;
    request.id = kFillForWrite | awaiting_fill_.add({request, write_back.slot});
    request.kind = RequestKind::Read;
    request.sectors = write_back.fill;
  }
  send_to_dram(request, write_back_port_.reserve(clock().time_of(cause.now), write_back_ticks_));
}

/// Returns the slot that the fill was for.
L2Tags::Slot L2Slice::write_after_fill(std::uint32_t number, Cycle now) {
  const auto [write, slot] = awaiting_fill_[number];
  awaiting_fill_.release(number);
  ++write_credits_;
  --account(write.launch).in_flight;
  send_to_dram(write, write_back_port_.reserve(clock().time_of(now), write_back_ticks_));
  return slot;
}

}  // namespace gpusim
