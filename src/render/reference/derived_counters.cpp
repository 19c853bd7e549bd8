#include "render/reference/derived_counters.hpp"

#include <array>

namespace gpusim {
namespace {

constexpr std::string_view kOnConflicts =
    "The hardware's count can be higher, even for code with no conflict: it includes the cycles in "
    "which an access lost the banks to other traffic, such as L1 fills.";
constexpr std::string_view kOnNeededWavefronts =
    "Add the two. They count only what the addresses need, so validate prefers them to the "
    "hardware's counter.";
constexpr std::string_view kOnStalls =
    "The profiler gives warps stalled for each instruction issued; this is a share of all warp "
    "cycles, with the causes grouped in its own way.";
constexpr std::string_view kOnEfficiency =
    "This counts whole sectors, so it is higher where a request wants only part of one.";

// clang-format off
constexpr auto kDerivedCounters = std::to_array<DerivedCounter>({
    {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum; shared_ld_bank_conflict",
     "shared.load.wavefronts - shared.load.ideal_wavefronts", kOnConflicts},
    {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum; shared_st_bank_conflict",
     "shared.store.wavefronts - shared.store.ideal_wavefronts", kOnConflicts},
    {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum; l1tex__data_bank_conflicts_pipe_lsu.sum",
     "shared.load.wavefronts + shared.store.wavefronts - shared.load.ideal_wavefronts - "
     "shared.store.ideal_wavefronts", kOnConflicts},
    {"derived__memory_l1_wavefronts_shared_excessive; L1 Wavefronts Shared Excessive",
     "shared.load.wavefronts + shared.store.wavefronts - shared.load.ideal_wavefronts - "
     "shared.store.ideal_wavefronts",
     "It counts only the conflicts that the addresses cause, as the model does."},
    {"l1tex__data_pipe_lsu_wavefronts_mem_shared.sum; memory_l1_wavefronts_shared",
     "shared.load.wavefronts + shared.store.wavefronts + shared.atomic.wavefronts", ""},
    {"smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_ld.sum; "
     "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_ldsm.sum", "shared.load.wavefronts",
     kOnNeededWavefronts},
    {"smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_st.sum; "
     "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_stsm.sum", "shared.store.wavefronts",
     kOnNeededWavefronts},
    {"shared_load_transactions", "shared.load.wavefronts", ""},
    {"shared_store_transactions", "shared.store.wavefronts", ""},
    {"smsp__inst_executed_op_shared_ld.sum; smsp__sass_inst_executed_op_shared_ld.sum",
     "shared.load.requests", ""},
    {"smsp__inst_executed_op_shared_st.sum; smsp__sass_inst_executed_op_shared_st.sum",
     "shared.store.requests", ""},
    {"shared_load_transactions_per_request", "shared.load.wavefronts / shared.load.requests", ""},
    {"shared_store_transactions_per_request", "shared.store.wavefronts / shared.store.requests", ""},
    {"l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_ld.ratio; "
     "gld_transactions_per_request", "global.load.sectors / global.load.requests",
     "4 for a full warp's consecutive 4-byte words."},
    {"l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_st.ratio; "
     "gst_transactions_per_request", "global.store.sectors / global.store.requests", ""},
    {"smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct; gld_efficiency",
     "100 * global.load.ideal_sectors / global.load.sectors", kOnEfficiency},
    {"smsp__sass_average_data_bytes_per_sector_mem_global_op_st.pct; gst_efficiency",
     "100 * global.store.ideal_sectors / global.store.sectors", kOnEfficiency},
    {"derived__memory_l2_theoretical_sectors_global_excessive; "
     "L2 Theoretical Sectors Global Excessive",
     "global.load.sectors + global.store.sectors - global.load.ideal_sectors - "
     "global.store.ideal_sectors", ""},
    {"gld_transactions", "global.load.sectors", ""},
    {"gst_transactions", "global.store.sectors", ""},
    {"l1tex__t_sector_hit_rate.pct; L1/TEX Hit Rate; global_hit_rate", "global.load.l1_hit_rate",
     "The profiler's rate takes in stores, local memory and textures too."},
    {"lts__t_sector_hit_rate.pct; L2 Hit Rate; l2_tex_read_hit_rate", "l2.read.hit_rate",
     "The profiler's rate takes in writes and the traffic between partitions too."},
    {"lts__t_sectors_op_read.sum; l2_read_transactions", "l2.read.sectors",
     "The hardware's count takes in other units' reads, and those between partitions."},
    {"lts__t_sectors_op_write.sum; l2_write_transactions", "l2.write.sectors",
     "The hardware's count takes in other units' writes, and those between partitions."},
    {"dram__bytes.sum", "dram.read.bytes + dram.write.bytes", ""},
    {"dram__sectors_read.sum; dram_read_transactions", "dram.read.bytes / 32", ""},
    {"dram__sectors_write.sum; dram_write_transactions", "dram.write.bytes / 32", ""},
    {"dram__bytes_read.sum.per_second; dram_read_throughput", "dram.read.bytes / time_us / 1000",
     "In GB/s."},
    {"dram__bytes_write.sum.per_second; dram_write_throughput", "dram.write.bytes / time_us / 1000",
     "In GB/s."},
    {"dram__throughput.avg.pct_of_peak_sustained_elapsed; "
     "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed; DRAM Throughput; dram_utilization",
     "use.dram", ""},
    {"sm__throughput.avg.pct_of_peak_sustained_elapsed; Compute (SM) Throughput", "use.issue",
     "The profiler gives the busiest part of the SM, so take the largest of this and the units' "
     "use metrics."},
    {"gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed; Memory Throughput",
     "use.dram",
     "The profiler gives the busiest part of the memory system, so take the largest of this, "
     "use.l2 and use.data_path."},
    {"gpu__time_duration.sum; Duration", "time_us", ""},
    {"sm__cycles_elapsed.max; Elapsed Cycles", "cycles", ""},
    {"sm__warps_active.avg.pct_of_peak_sustained_active; Achieved Occupancy; achieved_occupancy",
     "occupancy.achieved", ""},
    {"sm__maximum_warps_per_active_cycle_pct; Theoretical Occupancy", "occupancy.theoretical", ""},
    {"smsp__thread_inst_executed_per_inst_executed.ratio; Avg. Active Threads Per Warp; "
     "warp_execution_efficiency", "lanes_per_instruction", "nvprof gives it as a share of 32."},
    {"sm__inst_executed.avg.per_cycle_elapsed; Executed Ipc Elapsed; ipc", "instructions_per_cycle",
     "The profiler's is for one SM, so divide by the config's sm.count."},
    {"smsp__average_warps_issue_stalled_long_scoreboard_per_issue_active.ratio; "
     "Stall Long Scoreboard; stall_memory_dependency", "stall.global_memory + stall.texture",
     kOnStalls},
    {"smsp__average_warps_issue_stalled_short_scoreboard_per_issue_active.ratio; "
     "Stall Short Scoreboard", "stall.shared_memory", kOnStalls},
    {"smsp__average_warps_issue_stalled_mio_throttle_per_issue_active.ratio; Stall MIO Throttle",
     "stall.shared_queue", kOnStalls},
    {"smsp__average_warps_issue_stalled_lg_throttle_per_issue_active.ratio; Stall LG Throttle",
     "stall.global_queue", kOnStalls},
    {"smsp__average_warps_issue_stalled_barrier_per_issue_active.ratio; Stall Barrier; stall_sync",
     "stall.barrier", kOnStalls},
    {"smsp__average_warps_issue_stalled_math_pipe_throttle_per_issue_active.ratio; "
     "Stall Math Pipe Throttle", "stall.unit_busy", kOnStalls},
});
// clang-format on

}  // namespace

std::span<const DerivedCounter> derived_counters() {
  return kDerivedCounters;
}

}  // namespace gpusim
