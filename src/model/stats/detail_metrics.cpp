// The metrics of one instruction and of one allocation.
#include "stats/metric_table.hpp"
#include "stats/metrics.hpp"

namespace gpusim {
namespace {

using enum MetricUnit;

template <typename Key>
auto count(Key key) {
  return [key](const Counts<Key>& counts) { return static_cast<double>(counts[key]); };
}

using InstructionTable = MetricTable<Counts<InstructionCount>>;

InstructionTable make_instruction_table() {
  using enum InstructionCount;
  InstructionTable table;
  table.add({"instructions", Count, "Times that a warp executed it"}, count(Executions));
  table.add({"lanes_per_instruction", Ratio, "Active lanes, on average"},
            InstructionTable::ratio(count(ActiveLanes), count(Executions)));
  table.add({"warp_cycles", Cycles, "Its cost: cycles that warps spent on it or waiting for it"},
            count(WarpCycles));
  table.add({"register.conflicts", Cycles, "Issue cycles lost to its register bank conflicts"},
            count(RegisterConflicts));
  table.add({"requests", Count, "Executions that accessed memory"}, count(Requests));
  table.add({"sectors", Count, "32-byte sectors of global, local or texture memory"},
            count(Sectors));
  table.add({"ideal_sectors", Count, "Sectors that the same bytes would need if packed together"},
            count(IdealSectors));
  table.add({"sectors_per_request", Ratio, "Sectors for each request"},
            InstructionTable::ratio(count(Sectors), count(Requests)));
  table.add({"l1_hit_sectors", Count, "Sectors that hit in L1"}, count(L1HitSectors));
  table.add({"wavefronts", Count, "Passes through shared memory or the constant cache"},
            count(Wavefronts));
  table.add({"ideal_wavefronts", Count, "Wavefronts that it would take with no conflict"},
            count(IdealWavefronts));
  table.add({"conflict_degree", Ratio, "Wavefronts over ideal wavefronts: 1 is free of conflicts"},
            InstructionTable::ratio(count(Wavefronts), count(IdealWavefronts)));
  table.add({"l2.read.sectors", Count, "Sectors read from L2"}, count(L2ReadSectors));
  table.add({"l2.read.hit_sectors", Count, "Those that hit"}, count(L2ReadHitSectors));
  table.add({"l2.write.sectors", Count, "Sectors written to L2"}, count(L2WriteSectors));
  table.add({"l2.atomic.sectors", Count, "Sectors updated atomically in L2"},
            count(L2AtomicSectors));
  table.add({"dram.load.bytes", Bytes, "Bytes read from DRAM for its misses"},
            count(DramLoadBytes));
  return table;
}

using AllocationTable = MetricTable<Counts<AllocationCount>>;

AllocationTable make_allocation_table() {
  using enum AllocationCount;
  AllocationTable table;
  table.add({"read.sectors", Count, "Sectors that warps read"}, count(ReadSectors));
  table.add({"write.sectors", Count, "Sectors that warps wrote, or updated atomically"},
            count(WriteSectors));
  table.add({"dram.read.bytes", Bytes, "Bytes read from DRAM"}, count(DramReadBytes));
  table.add({"dram.write.bytes", Bytes, "Bytes written to DRAM"}, count(DramWriteBytes));
  return table;
}

const InstructionTable& instruction_table() {
  static const InstructionTable table = make_instruction_table();
  return table;
}

const AllocationTable& allocation_table() {
  static const AllocationTable table = make_allocation_table();
  return table;
}

}  // namespace

std::span<const MetricDefinition> instruction_metrics() {
  return instruction_table().definitions();
}

std::span<const MetricDefinition> allocation_metrics() {
  return allocation_table().definitions();
}

Metrics measure_instruction(const Counts<InstructionCount>& counts) {
  return instruction_table().measure(counts);
}

Metrics measure_allocation(const Counts<AllocationCount>& counts) {
  return allocation_table().measure(counts);
}

}  // namespace gpusim
