// Which of sensitivity's trials relieve each bottleneck. docs/bottlenecks.md lists them too.
#include "sensitivity/relieved.hpp"

#include <array>

#include "base/text.hpp"
#include "stats/limits.hpp"

namespace gpusim::what_if {

std::vector<std::string> bottlenecks_relieved_by(std::string_view resource) {
  using enum Resource;
  using enum Shortage;
  // More SMs bring more of all that an SM has, and more schedulers bring their units.
  constexpr auto kTrials = std::to_array<std::pair<Limit, std::string_view>>({
      {LaunchOverhead, "kernel_launch"},
      {BlockLaunch, "block_launch"},
      {SmallGrid, "grid"},
      {Occupancy, "warp_slots registers shared_size sms"},
      {InstructionCache, "instruction_cache read_only_misses"},
      {Issue, "schedulers sms"},
      {RegisterBanks, "register_ports schedulers sms"},
      {IntegerUnit, "integer schedulers sms"},
      {FloatUnit, "fp32 schedulers sms"},
      {DoubleUnit, "fp64 schedulers sms"},
      {SpecialUnit, "special schedulers sms"},
      {TensorUnit, "tensor schedulers sms"},
      {SmLatency, "sm_latency"},
      {ConstantPath, "constant_path sms"},
      {ConstantCache, "constant_cache read_only_misses"},
      {TexturePath, "texture sms"},
      {Tma, "tma sms"},
      {ClusterNetwork, "sm_network"},
      {DataPath, "l1_bandwidth shared_banks wgmma_operands sms"},
      {L1Tags, "l1_bandwidth sms"},
      {L1Capacity, "l1_size"},
      {StoresInFlight, "misses sms"},
      {Translation, "tlb"},
      {CrossbarRequests, "crossbar sms"},
      {CrossbarReplies, "crossbar sms"},
      {GpcPorts, "crossbar sms"},
      {MemoryLatency, "latency"},
      {L2, "l2_bandwidth atomic_units"},
      {L2Atomics, "atomics atomic_units l2_bandwidth l2_link"},
      {L2Capacity, "l2_size"},
      {L2Link, "l2_link"},
      {Dram, "dram_bandwidth"},
  });
  static_assert(kTrials.size() == kValueCount<Resource> + kValueCount<Shortage>);
  std::vector<std::string> names;
  for (const auto& [limit, trials] : kTrials) {
    if (contains_word(trials, resource)) {
      names.emplace_back(label_of(limit));
    }
  }
  return names;
}

}  // namespace gpusim::what_if
