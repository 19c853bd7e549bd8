#include "stats/metrics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "gpusim/error.hpp"

namespace gpusim {
namespace {

// Both tables are in the order of their enums.
constexpr EnumArray<Stall, ShareName> kStallNames{{{
    {"stall.issuing", "issuing", "Warp cycles in which the warp issued an instruction"},
    {"stall.not_selected", "waiting for its turn", "Ready, but the scheduler issued another warp"},
    {"stall.arithmetic", "arithmetic latency",
     "Waiting for an arithmetic result, or for the compiler's stall count"},
    {"stall.unit_busy", "execution unit busy",
     "Waiting for an arithmetic unit to be free (math pipe throttle)"},
    {"stall.branch", "branches", "Waiting for a taken branch"},
    {"stall.instruction_fetch", "instruction fetch", "Waiting for an instruction cache miss"},
    {"stall.global_memory", "global memory",
     "Waiting for data from global or local memory (long scoreboard)"},
    {"stall.global_queue", "global memory queue full",
     "Waiting for room in the LSU's queue of global and local accesses (LG throttle)"},
    {"stall.shared_memory", "shared memory",
     "Waiting for data from shared memory or a shuffle (short scoreboard)"},
    {"stall.shared_queue", "shared memory queue full",
     "Waiting for room in the queue of shared accesses (MIO throttle)"},
    {"stall.constant", "constant memory", "Waiting for a constant or for the constant path"},
    {"stall.texture", "texture", "Waiting for a texture fetch or for the texture path"},
    {"stall.barrier", "barriers", "Waiting for other warps at a barrier"},
    {"stall.drain", "draining accesses",
     "At a fence or at its end, waiting for its accesses to complete"},
    {"stall.primary_kernel", "the kernel before it",
     "Launched early as a programmatic dependent, and waiting for the kernel before it to end"},
    {"stall.tma", "the TMA",
     "Issuing a bulk copy, or waiting for room in the TMA's queue or for its stores"},
    {"stall.mbarrier", "mbarriers",
     "Waiting for an mbarrier's phase: for a bulk load's data, or for other warps"},
    {"stall.wgmma", "warpgroup products",
     "Waiting for a group of wgmma, or for room in the tensor core's queue"},
    {"stall.registers", "registers", "At a setmaxnreg, waiting for registers to be handed over"},
    {"stall.cluster_barrier", "the cluster barrier", "Waiting for the other warps of its cluster"},
    {"stall.remote_shared", "distributed shared memory",
     "Waiting for another block's shared memory, or for the network to it"},
}}};

constexpr EnumArray<Resource, ShareName> kResourceNames{{{
    {"use.block_launch", "block launch rate",
     "Use of the rate at which blocks (CTAs) can be replaced"},
    {"use.issue", "instruction issue", "Use of the schedulers' issue slots"},
    {"use.register_banks", "register banks", "Use of the register file's read ports"},
    {"use.integer", "integer units", "Use of the integer and logic units"},
    {"use.float", "FP32 units", "Use of the units for FP32, FP16 and integer multiplies"},
    {"use.double", "FP64 units", "Use of the FP64 units"},
    {"use.special", "special function units", "Use of the transcendental and conversion units"},
    {"use.tensor", "tensor cores", "Use of the tensor cores"},
    {"use.data_path", "shared memory and L1 data",
     "Use of the data path that shared memory and L1 have in common"},
    {"use.l1_tags", "L1 tag stage", "Use of the L1's tag stage"},
    {"use.constant", "constant path", "Use of the constant cache's port"},
    {"use.texture", "texture path", "Use of the texture units"},
    {"use.crossbar_requests", "crossbar, SM to L2", "Use of the SMs' ports towards the L2"},
    {"use.crossbar_replies", "crossbar, L2 to SM", "Use of the SMs' ports from the L2"},
    {"use.cluster_ports", "crossbar, L2 to clusters",
     "Use of the ports that the SMs of a GPC share"},
    {"use.l2", "L2 bandwidth", "Use of the L2 slices, for reads, writes and atomics"},
    {"use.atomics", "L2 atomic units", "Use of the units in which the L2 slices perform atomics"},
    {"use.l2_link", "link between L2 partitions", "Use of the link between the L2's partitions"},
    {"use.dram", "DRAM bandwidth", "Use of the DRAM data buses"},
    {"use.tma", "TMA throughput",
     "Use of the TMAs' rate of requests, or of their ports into shared memory"},
    {"use.sm_network", "network between SMs",
     "Use of the links over which the blocks of a cluster reach each other"},
    {"use.translation", "address translation",
     "Use of the GPCs' TLBs, or of the page table walkers if they are busier"},
}}};

}  // namespace

const ShareName& name_of(Stall stall) {
  return kStallNames[stall];
}

const ShareName& name_of(Resource resource) {
  return kResourceNames[resource];
}

Metrics::Metrics(std::span<const MetricDefinition> definitions, std::vector<double> values,
                 Intervals intervals)
    : definitions_(definitions), values_(std::move(values)), intervals_(std::move(intervals)) {}

bool Metrics::operator==(const Metrics& other) const {
  return intervals_ == other.intervals_ &&
         std::ranges::equal(values_, other.values_, [](double a, double b) {
           return a == b || (std::isnan(a) && std::isnan(b));
         });
}

double Metrics::operator[](std::string_view key) const {
  return values_[place_of(key)];
}

std::optional<Interval> Metrics::interval(std::string_view key) const {
  const std::size_t place = place_of(key);
  return intervals_.empty() ? std::nullopt : intervals_[place];
}

std::size_t Metrics::place_of(std::string_view key) const {
  for (std::size_t index = 0; index < definitions_.size(); ++index) {
    if (definitions_[index].key == key) {
      return index;
    }
  }
  throw InputError(fmt::format("there is no metric '{}'; `gpusim metrics` lists them", key));
}

}  // namespace gpusim
