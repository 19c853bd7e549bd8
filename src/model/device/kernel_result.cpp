#include "device/kernel_result.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "device/bottleneck/verdict.hpp"
#include "device/sampling/margins.hpp"
#include "device/unknown_times.hpp"
#include "rules/occupancy.hpp"
#include "stats/energy.hpp"
#include "stats/metrics.hpp"

namespace gpusim {
namespace {

Space space_reached_by(const Instruction& instruction) {
  return instruction.operation == Operation::AsyncStore ? Space::Cluster : instruction.space;
}

AccessClass access_class(const Instruction& instruction) {
  using enum AccessClass;
  const Operation operation = instruction.operation;
  const bool stores = operation == Operation::Store || operation == Operation::MatrixStore;
  const bool atomic = is_atomic(operation);
  if (operation == Operation::AsyncCopy || operation == Operation::Prefetch) {
    return operation == Operation::AsyncCopy ? AsyncCopy : Prefetch;
  }
  switch (space_reached_by(instruction)) {
    case Space::Global:
      return atomic ? GlobalAtomic : stores ? GlobalStore : GlobalLoad;
    case Space::Shared:
      return atomic ? SharedAtomic : stores ? SharedStore : SharedLoad;
    case Space::Cluster:
      return Remote;
    case Space::Local:
      return atomic || stores ? LocalStore : LocalLoad;
    case Space::Constant:
      return Constant;
    case Space::Texture:
      return stores ? GlobalStore : Texture;
    case Space::None:
      break;
  }
  return None;
}

/// Totals start in reference cycles. Where tensor cores slowed the SMs, the same time is fewer of
/// theirs, as the hardware's counters have it, and so is what other parts were busy for.
void count_in_sm_cycles(std::uint64_t skipped, KernelTotals& totals) {
  using enum Resource;
  if (skipped == 0) {
    return;
  }
  const double rate = 1 - static_cast<double>(skipped) / static_cast<double>(totals.active_cycles);
  for (const Resource outside_sms :
       {BlockLaunch, GpcPorts, L2, L2Atomics, L2Link, Dram, ClusterNetwork, Translation}) {
    totals.usage[outside_sms].total *= rate;
    totals.usage[outside_sms].busiest *= rate;
  }
  totals.sm_hertz *= 1 - static_cast<double>(skipped) / static_cast<double>(totals.cycles);
  totals.cycles -= skipped;
  totals.active_cycles -= skipped;
}

/// All but what the instructions count.
KernelTotals machine_totals(const GpuConfig& gpu, const LaunchReport& run) {
  const auto active_cycles = static_cast<std::uint64_t>(run.active_cycles);
  KernelTotals totals{.cycles = active_cycles + static_cast<std::uint64_t>(run.launch_cycles),
                      .active_cycles = active_cycles,
                      .sm_hertz = static_cast<double>(gpu.sm.clock),
                      .sm_count = gpu.sm.count,
                      .max_warps_per_sm = gpu.sm.max_warps,
                      .wavefront_bytes = wavefront_bytes(gpu),
                      .roofs = roofs_of(gpu),
                      .energy = gpu.energy,
                      .machine = run.counters.machine,
                      .stalls = run.counters.stalls,
                      .policies = run.counters.policies,
                      .usage = run.usage};
  count_in_sm_cycles(static_cast<std::uint64_t>(run.skipped_cycles), totals);
  return totals;
}

KernelTotals total_up(const KernelReader& kernel, const GpuConfig& gpu, const LaunchReport& run,
                      const Occupancy& occupancy) {
  KernelTotals totals = machine_totals(gpu, run);
  totals.resident_warps_per_sm = occupancy.warps_per_sm;
  const KernelCode& code = kernel.code();
  GuardReader guards;
  for (std::size_t index = 0; index < code.instructions.size(); ++index) {
    totals.all += run.counters.instructions[index];
    totals.by_class[access_class(code.instructions[index])] += run.counters.instructions[index];
    totals.work.add(code.instructions[index], run.counters.instructions[index],
                    kernel.is_captured() ? guards.next(code.instructions[index]) : Guard::Known);
  }
  return totals;
}

template <typename Key>
std::vector<Share> shares_of(const Metrics& metrics) {
  std::vector<Share> shares;
  for (const Key key : enum_values<Key>()) {
    const ShareName& name = name_of(key);
    shares.push_back({name.key, name.label, metrics[name.key]});
  }
  std::ranges::stable_sort(shares, std::greater(), &Share::percent);
  return shares;
}

const char* space_name(Space space) {
  constexpr std::array kNames{"", "global", "shared", "local", "constant", "texture", "cluster"};
  return kNames[static_cast<std::size_t>(space)];
}

std::vector<InstructionResult> instruction_results(const KernelCode& code,
                                                   const LaunchReport& run) {
  const Counters& counters = run.counters;
  std::vector<InstructionResult> results;
  for (std::size_t index = 0; index < code.instructions.size(); ++index) {
    const Instruction& instruction = code.instructions[index];
    if (counters.instructions[index][InstructionCount::Executions] == 0) {
      continue;
    }
    const bool has_file = instruction.source_file < code.source_files.size();
    results.push_back({.pc = instruction.pc,
                       .text = instruction.text.empty() ? instruction.opcode : instruction.text,
                       .space = space_name(space_reached_by(instruction)),
                       .source_file = has_file ? code.source_files[instruction.source_file] : "",
                       .source_line = instruction.source_line,
                       .metrics = measure_instruction(counters.instructions[index])});
    if (run.margins) {
      add_instruction_intervals(*run.margins, index, results.back().metrics);
    }
  }
  std::ranges::stable_sort(results, {}, &InstructionResult::pc);
  return results;
}

std::vector<AllocationResult> allocation_results(const std::vector<const Event*>& allocations,
                                                 const AllocationTraffic::Totals& totals) {
  std::vector<AllocationResult> results;
  for (const auto& [index, counts] : totals) {
    if (counts.values != Counts<AllocationCount>{}.values) {
      const Event& allocation = *allocations[index];
      results.push_back(
          {allocation.name, allocation.address, allocation.bytes, measure_allocation(counts)});
    }
  }
  std::ranges::sort(results, {}, &AllocationResult::address);
  return results;
}

std::vector<std::vector<std::uint64_t>> rows_of(std::span<const std::uint64_t> cells,
                                                std::size_t width) {
  std::vector<std::vector<std::uint64_t>> rows;
  for (; !cells.empty(); cells = cells.subspan(width)) {
    rows.emplace_back(cells.data(), cells.data() + width);
  }
  return rows;
}

std::vector<Note> notes_on(const KernelReader& kernel, const GpuConfig& gpu) {
  std::vector<Note> notes = kernel.info().notes;
  const std::uint32_t architecture = kernel.info().architecture;
  if (architecture != 0 && architecture != gpu.sm.architecture) {
    notes.push_back({Note::Level::Assumption,
                     fmt::format("The code was compiled for sm_{} and runs as it is on this sm_{}, "
                                 "for which the compiler might have written other code.",
                                 architecture, gpu.sm.architecture)});
  }
  return notes;
}

}  // namespace

Metrics measure_launch(const KernelReader& kernel, const GpuConfig& gpu, const LaunchReport& run) {
  const Occupancy occupancy = find_occupancy(kernel.info(), gpu, count_barriers(kernel.code()));
  return measure_kernel(total_up(kernel, gpu, run, occupancy));
}

double energy_of_events(const GpuConfig& gpu, const LaunchReport& run) {
  return energy_of_events(run.kernel ? total_up(*run.kernel, gpu, run, {})
                                     : machine_totals(gpu, run));
}

KernelResult make_result(const KernelReader& kernel, const GpuConfig& gpu, const LaunchReport& run,
                         const std::vector<const Event*>& allocations) {
  const Occupancy occupancy = find_occupancy(kernel.info(), gpu, count_barriers(kernel.code()));
  const KernelTotals totals = total_up(kernel, gpu, run, occupancy);
  KernelResult result{.kernel = kernel.info(),
                      .metrics = measure_kernel(totals),
                      .occupancy = occupancy,
                      .instructions = instruction_results(kernel.code(), run),
                      .allocations = allocation_results(allocations, run.allocations),
                      .notes = notes_on(kernel, gpu),
                      .timeline = run.timeline,
                      .blocks = run.blocks,
                      .sampling = run.sampling,
                      .link_bytes = rows_of(run.counters.link_bytes, gpu.l2.partitions)};
  if (run.margins) {
    add_kernel_intervals(*run.margins, result.metrics);
    for (AllocationResult& allocation : result.allocations) {
      add_allocation_intervals(result.metrics, allocation.metrics);
    }
  }
  result.resources = shares_of<Resource>(result.metrics);
  result.stalls = shares_of<Stall>(result.metrics);
  result.bottleneck = find_bottleneck({kernel, gpu, run.counters, totals, result});
  drop_unknown_times(result);
  return result;
}

}  // namespace gpusim
