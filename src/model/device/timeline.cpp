#include "device/timeline.hpp"

#include <utility>

namespace gpusim {
namespace {

constexpr std::size_t kMostSlices = 200;

void absorb(TimeSlice& slice, const TimeSlice& next) {
  const double warp_cycles = slice.resident_warps * static_cast<double>(slice.cycles) +
                             next.resident_warps * static_cast<double>(next.cycles);
  slice.cycles += next.cycles;
  slice.resident_warps = warp_cycles / static_cast<double>(slice.cycles);
  slice.instructions += next.instructions;
  slice.l2_bytes += next.l2_bytes;
  slice.dram_read_bytes += next.dram_read_bytes;
  slice.dram_write_bytes += next.dram_write_bytes;
}

void append(std::vector<TimeSlice>& slices, const TimeSlice& slice, std::uint64_t least_cycles) {
  if (!slices.empty() && slices.back().cycles < least_cycles) {
    absorb(slices.back(), slice);
  } else {
    slices.push_back(slice);
  }
}

}  // namespace

void TimelineRecorder::add(const Reading& reading) {
  if (reading.cycle <= last_.cycle) {
    return;
  }
  append(slices_,
         {.first_cycle = last_.cycle,
          .cycles = reading.cycle - last_.cycle,
          .instructions = reading.instructions - last_.instructions,
          .resident_warps = static_cast<double>(reading.resident_warps + last_.resident_warps) / 2,
          .l2_bytes = reading.l2_bytes - last_.l2_bytes,
          .dram_read_bytes = reading.dram_read_bytes - last_.dram_read_bytes,
          .dram_write_bytes = reading.dram_write_bytes - last_.dram_write_bytes},
         slice_cycles_);
  last_ = reading;
  if (slices_.size() > kMostSlices) {
    slice_cycles_ = 3 * reading.cycle / (2 * kMostSlices) + 1;
    for (const TimeSlice& slice : std::exchange(slices_, {})) {
      append(slices_, slice, slice_cycles_);
    }
  }
}

std::vector<TimeSlice> TimelineRecorder::finish(std::uint64_t end) {
  while (slices_.size() > 1 && slices_.back().first_cycle >= end) {
    TimeSlice late = slices_.back();
    slices_.pop_back();
    late.cycles = 0;
    absorb(slices_.back(), late);
  }
  return std::move(slices_);
}

}  // namespace gpusim
