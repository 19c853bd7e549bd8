#pragma once

#include <algorithm>

#include "config/gpu_config.hpp"
#include "gpusim/results.hpp"
#include "stats/kernel_totals.hpp"
#include "trace/kernel_reader.hpp"

namespace gpusim::bottleneck {

/// Of a whole of 0, the share is 0.
inline double share(double part, double whole) {
  return whole > 0 ? std::min(1.0, part / whole) : 0;
}

/// A simulated launch. Its result lacks only the bottleneck.
struct Evidence {
  const KernelReader& kernel;
  const GpuConfig& gpu;
  const Counters& counters;
  const KernelTotals& totals;
  const KernelResult& result;

  double count(MachineCount key) const { return static_cast<double>(totals.machine[key]); }
  double count(InstructionCount key) const { return static_cast<double>(totals.all[key]); }
  double count(InstructionCount key, std::initializer_list<AccessClass> classes) const {
    double sum = 0;
    for (const AccessClass access : classes) {
      sum += static_cast<double>(totals.by_class[access][key]);
    }
    return sum;
  }

  double executions_of(Operation operation) const {
    const std::vector<Instruction>& code = kernel.code().instructions;
    std::uint64_t sum = 0;
    for (std::size_t place = 0; place < code.size(); ++place) {
      sum += code[place].operation == operation
                 ? counters.instructions[place][InstructionCount::Executions]
                 : 0;
    }
    return static_cast<double>(sum);
  }

  double active_cycles() const { return static_cast<double>(totals.active_cycles); }
  double sms() const { return gpu.sm.count; }
  double blocks() const { return static_cast<double>(kernel.block_count()); }
  double busy_sms() const { return std::clamp(blocks(), 1.0, sms()); }

  /// The share of the active cycles in which a resource's busiest copy was busy. That copy holds up
  /// the whole kernel.
  double busiest(Resource resource) const {
    return share(totals.usage[resource].busiest, active_cycles());
  }
};

}  // namespace gpusim::bottleneck
