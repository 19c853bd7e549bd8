// The keys of DRAM.

#include "config/key_tables.hpp"

namespace gpusim {

std::vector<Key> dram_keys(GpuConfig& gpu) {
  using enum ValueKind;
  // clang-format off
  return {
    {"dram.channels", &gpu.dram.channels, Count, {1, 1024},
     "Independent channels"},
    {"dram.clock", &gpu.dram.clock, Frequency, kClock,
     "The memory clock, as the driver reports it"},
    {"dram.bus_bandwidth", &gpu.dram.bus_bandwidth, Rate, {1, 32},
     "What a channel's bus moves in a memory cycle"},
    {"dram.banks", &gpu.dram.banks, Count, {1, 64},
     "Banks in a channel"},
    {"dram.bank_groups", &gpu.dram.bank_groups, Count, {1, 64},
     "Groups that those banks form"},
    {"dram.row_size", &gpu.dram.row_size, Size, kPiece,
     "Bytes in a row"},
    {"dram.row_interleave", &gpu.dram.row_interleave, Size, kPiece,
     "Consecutive bytes in one row"},
    {"dram.latency", &gpu.dram.latency, Cycles, kLatency,
     "L2 cycles between a slice and a channel's queue, each way"},
    {"dram.read_queue", &gpu.dram.read_queue, Count, kQueue,
     "Entries in a channel's read queue"},
    {"dram.write_queue", &gpu.dram.write_queue, Count, kQueue,
     "Entries in its write queue"},
    {"dram.batch", &gpu.dram.batch, Count, kQueue,
     "Reads or writes that it does before turning the bus around for the other kind"},
    {"dram.row_hit_limit", &gpu.dram.row_hit_limit, Count, kQueue,
     "Accesses to an open row after which none overtakes an older request"},
    {"dram.masked_writes", &gpu.dram.masked_writes, Boolean, {},
     "With no L2, whether part of a sector is written without reading it first"},
    {"dram.refresh", &gpu.dram.refresh, Choice, one_of({"per_bank", "all_bank", "off"}),
     "Whether banks are refreshed in turn or together"},
    {"dram.perfect", &gpu.dram.perfect, Boolean, {},
     "Whether a channel answers every request as it arrives", false},

    {"dram.timing.read", &gpu.dram.timing.read, Duration, kTiming,
     "From a read command to its data (CL)"},
    {"dram.timing.write", &gpu.dram.timing.write, Duration, kTiming,
     "From a write command to its data (CWL)"},
    {"dram.timing.activate_to_read", &gpu.dram.timing.activate_to_read, Duration, kTiming,
     "From opening a row to reading it (tRCDRD)"},
    {"dram.timing.activate_to_write", &gpu.dram.timing.activate_to_write, Duration, kTiming,
     "From opening a row to writing it (tRCDWR)"},
    {"dram.timing.activate_to_precharge", &gpu.dram.timing.activate_to_precharge, Duration, kTiming,
     "From opening a row to closing it (tRAS)"},
    {"dram.timing.activate_to_activate", &gpu.dram.timing.activate_to_activate, Duration, kTiming,
     "Between opening two rows (tRRD)"},
    {"dram.timing.four_activates", &gpu.dram.timing.four_activates, Duration, kTiming,
     "The time in which at most four rows are opened (tFAW)"},
    {"dram.timing.precharge", &gpu.dram.timing.precharge, Duration, kTiming,
     "To close a row (tRP)"},
    {"dram.timing.read_to_precharge", &gpu.dram.timing.read_to_precharge, Duration, kTiming,
     "From a read to closing its row (tRTP)"},
    {"dram.timing.write_recovery", &gpu.dram.timing.write_recovery, Duration, kTiming,
     "From a write's data to closing its row (tWR)"},
    {"dram.timing.read_to_write", &gpu.dram.timing.read_to_write, Duration, kTiming,
     "From the end of a read's bursts to a write"},
    {"dram.timing.write_to_read", &gpu.dram.timing.write_to_read, Duration, kTiming,
     "From a write's data to a read (tWTR)"},
    {"dram.timing.refresh", &gpu.dram.timing.refresh, Duration, kTiming,
     "For how long a refresh blocks a bank (tRFC)"},
    {"dram.timing.refresh_interval", &gpu.dram.timing.refresh_interval, Duration, {kNanosecond, 1000 * kMicrosecond},
     "Between two refreshes of a bank (tREFI)"},
    {"dram.timing.same_group_bursts", &gpu.dram.timing.same_group_bursts, Count, {1, 8},
     "Bursts from one to the next within a bank group (tCCD_L over tCCD_S)"},
  };
  // clang-format on
}

}  // namespace gpusim
