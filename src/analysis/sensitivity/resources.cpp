// The table of what `gpusim sensitivity` tries. docs/what-if.md lists it too.
#include "sensitivity/resources.hpp"

#include <algorithm>
#include <array>

#include "base/lists.hpp"
#include "base/suggest.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::what_if {
namespace {

KeyChange twice(std::string_view key) {
  return {key, KeyChange::Kind::Double};
}

KeyChange half(std::string_view key) {
  return {key, KeyChange::Kind::Halve};
}

KeyChange zero(std::string_view key) {
  return {key, KeyChange::Kind::Set, "0"};
}

KeyChange on(std::string_view key) {
  return {key, KeyChange::Kind::Set, "true"};
}

/// The overhead of a lone launch, and every gap between queued ones.
std::vector<KeyChange> on_launch_costs(KeyChange (*change)(std::string_view)) {
  constexpr std::array<std::string_view, 10> kKeys = {
      "launch.overhead",           "launch.stream.gap",        "launch.stream.interval",
      "launch.stream.trigger_gap", "launch.stream.wait_gap",   "launch.graph.gap",
      "launch.graph.interval",     "launch.graph.trigger_gap", "launch.graph.wait_gap",
      "launch.event_gap"};
  return transformed(kKeys, change);
}

/// The compiler's stall counts have the old latencies built in, so dependences take their place.
std::vector<KeyChange> in_sm_latencies() {
  constexpr auto kKeys = std::to_array<std::string_view>(
      {"l1.latency", "shared.latency", "shared.shuffle_latency", "constant.latency",
       "texture.latency", "sm.branch_latency", "sm.barrier_latency", "sm.barrier_interval",
       "cluster.barrier_latency", "units.integer.latency", "units.multiply.latency",
       "units.fp32.latency", "units.fp16.latency", "units.fp64.latency", "units.special.latency",
       "units.tensor.latency", "units.system.latency"});
  std::vector<KeyChange> changes = transformed(kKeys, half);
  changes.push_back({"sm.stall_counts", KeyChange::Kind::Set, "false"});
  return changes;
}

Recipe in_kernel(std::string_view description, decltype(Recipe::rewrite) rewrite,
                 std::string_view change) {
  Recipe recipe(description, {});
  recipe.rewrite = rewrite;
  recipe.change = change;
  return recipe;
}

std::function<bool(const KernelResult&)> if_limited_by(std::string_view limit) {
  return [limit](const KernelResult& result) { return result.occupancy.limit == limit; };
}

std::function<bool(const KernelResult&)> if_any(std::vector<std::string_view> metrics) {
  return [metrics = std::move(metrics)](const KernelResult& result) {
    return std::ranges::any_of(metrics,
                               [&](std::string_view key) { return result.metrics[key] != 0; });
  };
}

}  // namespace

const std::vector<GpuResource>& gpu_resources() {
  static const auto if_memory = if_any({"l1.tag_wavefronts", "tma.requests"});
  // clang-format off
  static const std::vector<GpuResource> resources = {
    {"sms",
     {"SMs and their clusters", {twice("sm.count"), twice("crossbar.clusters")}}},
    {"grid",
     in_kernel("blocks of a small grid", in_twice_the_blocks,
               "The kernel does the same work in twice the blocks.")},
    {"schedulers",
     {"schedulers and their units", {twice("sm.schedulers")}}},
    {"warp_slots",
     {"warp slots and registers", {twice("sm.max_warps"), twice("sm.max_blocks"),
                                   twice("registers.count")}}},
    {"registers",
     {"registers", {twice("registers.count")}},
     {}, if_limited_by("registers")},
    {"register_ports",
     {"register read ports", {twice("registers.read_ports")}},
     {"no register bank conflicts", {on("registers.perfect")}},
     if_any({"register.conflicts"})},
    {"integer",
     {"integer units", {half("units.integer.interval"), half("units.multiply.interval"),
                        half("units.wide_multiply.interval")}}},
    {"fp32",
     {"FP32 units", {half("units.fp32.interval"), half("units.fp16.interval")}},
     {}, if_any({"use.float"})},
    {"fp64",
     {"FP64 units", {half("units.fp64.interval")}},
     {}, if_any({"use.double"})},
    {"special",
     {"special function units", {half("units.special.interval")}},
     {}, if_any({"use.special"})},
    {"tensor",
     {"tensor cores", {half("units.tensor.interval"), half("wgmma.interval")}},
     {}, if_any({"use.tensor"})},
    {"wgmma_operands",
     {"operand bandwidth for wgmma", {twice("wgmma.shared_bandwidth")}},
     {}, if_any({"wgmma.products"})},
    {"tma",
     {"TMA throughput", {half("tma.request_interval"), half("tma.copy_interval"),
                         twice("tma.bandwidth"), twice("tma.in_flight"), twice("tma.queue")}},
     {}, if_any({"tma.copies"})},
    {"sm_network",
     {"network between SMs", {twice("cluster.bandwidth"), twice("cluster.switch_bandwidth"),
                              twice("cluster.in_flight")}},
     {}, if_any({"cluster.bytes"})},
    {"texture",
     {"texture units", {half("texture.interval"), half("texture.sample_interval")}},
     {}, if_any({"texture.requests"})},
    {"sm_latency",
     {"speed of the SM's pipelines", in_sm_latencies()}},
    {"instruction_cache",
     {"instruction cache", {twice("instruction_cache.size"),
                            twice("instruction_cache.outer_size")}},
     {"code always hits", {on("instruction_cache.perfect")}},
     {}, "instruction_cache.enabled"},
    {"constant_cache",
     {"constant cache", {twice("constant.cache.size"), twice("constant.cache.outer_size")}},
     {"constants hit, in one pass", {on("constant.perfect")}},
     if_any({"constant.requests", "constant.misses"}), "constant.enabled"},
    {"read_only_misses",
     {"speed of read-only misses", {half("constant.cache.miss_latency"),
                                   half("constant.cache.outer_latency"),
                                   half("constant.cache.miss_interval"),
                                   half("instruction_cache.miss_latency"),
                                   half("instruction_cache.outer_latency"),
                                   half("instruction_cache.miss_interval")}}},
    {"constant_path",
     {"constant cache's port", {half("constant.interval"), half("constant.replay_latency")}},
     {}, if_any({"constant.requests"}), "constant.enabled"},
    {"shared_size",
     {"shared memory", {twice("shared.size"), twice("shared.carve_out"),
                        {"l1.size", KeyChange::Kind::Grow, "shared.size"}}},
     {}, if_limited_by("shared memory")},
    {"shared_banks",
     {"shared memory banks", {twice("shared.banks")}},
     {"no shared bank conflicts", {on("shared.perfect")}},
     if_any({"shared.load.requests", "shared.store.requests", "shared.atomic.requests",
             "shared.copy.wavefronts"})},
    {"l1_bandwidth",
     {"shared memory and L1 bandwidth", {twice("load_store.data_width"), twice("l1.tag_banks"),
                                         half("load_store.store_interval"),
                                         half("load_store.operand_interval")}}},
    {"l1_size",
     {"L1 size", {twice("l1.size")}},
     {"the L1 always hits", {on("l1.perfect")}},
     if_memory, "l1.enabled"},
    {"misses",
     {"accesses in flight", {twice("load_store.loads"), twice("load_store.queue"),
                             twice("l1.misses"), twice("l1.stores"), twice("l1.request_queue"),
                             twice("l2.misses"), twice("l2.write_backs"),
                             twice("l2.link_requests")}}},
    {"tlb",
     {"TLB entries and throughput", {twice("tlb.l1.entries"), twice("tlb.l2.entries"),
                                     twice("tlb.l3.entries"), twice("tlb.l2.lookups"),
                                     twice("tlb.walkers")}},
     {"the TLBs always hit", {on("tlb.perfect")}},
     if_any({"tlb.misses"})},
    {"crossbar",
     {"crossbar bandwidth", {twice("crossbar.reply_bandwidth"), twice("crossbar.request_bandwidth"),
                             twice("crossbar.cluster_bandwidth")}},
     {"an unlimited crossbar", {on("crossbar.perfect")}},
     if_memory},
    {"l2_size",
     {"L2 size", {twice("l2.size")}},
     {"the L2 always hits", {on("l2.perfect")}},
     if_memory, "l2.enabled"},
    {"l2_bandwidth",
     {"L2 bandwidth", {twice("l2.read_bandwidth"), twice("l2.write_bandwidth"),
                       half("l2.write_back_interval"), half("l2.partial_atomic_interval")}},
     {}, if_memory},
    {"atomic_units",
     {"speed of the L2's atomics", {half("l2.float_atomic_latency"),
                                    half("l2.integer_atomic_latency"),
                                    half("l2.partial_atomic_interval")}},
     {}, if_any({"use.atomics"})},
    {"atomics",
     in_kernel("addresses of contended atomics", with_two_copies_of_atomics,
               "The kernel's blocks take turns at two copies of what its atomics update.")},
    {"l2_link",
     {"link between L2 partitions", {twice("l2.link_bandwidth"), twice("l2.link_requests")}},
     {}, if_any({"l2.link.sectors"})},
    {"dram_bandwidth",
     {"DRAM bandwidth", {twice("dram.channels"), twice("dram.bandwidth"), twice("l2.misses"),
                         twice("l2.write_backs")}},
     {"DRAM answers at once", {on("dram.perfect")}},
     if_any({"dram.accesses"})},
    {"latency",
     {"speed of the wires to memory", {half("crossbar.latency"), half("l2.link_latency"),
                                       half("dram.latency"), half("sm.fence_latency"),
                                       half("sm.fence_tail")}}},
    {"block_launch",
     {"block launch rate", {half("launch.start_interval"), half("launch.retire_interval"),
                            half("launch.warp_interval")}},
     {"no limit on block launches", {zero("launch.start_interval"), zero("launch.retire_interval"),
                                     zero("launch.warp_interval")}}},
    {"kernel_launch",
     {"kernel launch speed", on_launch_costs(half)},
     {"no launch overhead or gaps", on_launch_costs(zero)}},
  };
  // clang-format on
  return resources;
}

const GpuResource& resource_named(std::string_view name) {
  std::vector<std::string> known;
  for (const GpuResource& resource : gpu_resources()) {
    if (resource.name == name) {
      return resource;
    }
    known.emplace_back(resource.name);
  }
  throw InputError("there is no resource " + quote(name) + did_you_mean(name, known) +
                   "; the resources are " + join(known, ", "));
}

}  // namespace gpusim::what_if
