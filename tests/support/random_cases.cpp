#include "support/random_cases.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "config/value.hpp"
#include "gpusim/error.hpp"
#include "policy/catalogue.hpp"
#include "support/kernel_builder.hpp"

namespace gpusim::test {
namespace {

constexpr Address kBuffer = 0x7f0000000000;
constexpr std::uint64_t kBufferBytes = 1 << 18;

const std::vector<Event> kAllocations{
    {.kind = Event::Kind::Allocate, .address = kBuffer, .bytes = kBufferBytes / 2, .name = "low"},
    {.kind = Event::Kind::Allocate,
     .address = kBuffer + kBufferBytes / 2,
     .bytes = kBufferBytes / 2,
     .name = "high"}};

/// Avoids the standard distributions, whose results differ between libraries.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}

  std::uint32_t below(std::uint32_t limit) { return static_cast<std::uint32_t>(random_() % limit); }
  bool one_in(std::uint32_t odds) { return below(odds) == 0; }

  template <typename Value>
  Value pick(std::initializer_list<Value> values) {
    return values.begin()[below(static_cast<std::uint32_t>(values.size()))];
  }

 private:
  std::mt19937_64 random_;
};

Instruction random_instruction(Dice& dice, bool with_control) {
  const auto reg = [&dice] { return static_cast<Register>(2 * dice.below(8)); };
  const char* producer = dice.pick({"FFMA",
                                    "IADD3",
                                    "IMAD.WIDE",
                                    "DFMA",
                                    "HFMA2",
                                    "MUFU.RCP",
                                    "HMMA.16816.F32",
                                    "S2R",
                                    "SHFL.IDX",
                                    "LDS",
                                    "LDS.128",
                                    "LDSM.16.M88.4",
                                    "ATOMS.ADD",
                                    "LDC",
                                    "TLD",
                                    "LDL",
                                    "LDG.E",
                                    "LDG.E",
                                    "LDG.E.U8",
                                    "LDG.E.128",
                                    "LDG.E.STRONG.GPU",
                                    "LDG.E.EF",
                                    "ATOMG.E.ADD"});
  const char* consumer =
      dice.pick({"STG.E", "STG.E", "STG.E.128", "STG.E.U8", "STS", "STL.64", "RED.E.ADD.F32", "BRA",
                 "BAR.SYNC", "MEMBAR.SC.GPU", "LDGSTS.E.128", "LDGDEPBAR", "DEPBAR.LE"});
  Instruction instruction = dice.one_in(3) ? op(consumer, {}, {reg(), reg()})
                                           : op(producer, {reg()}, {reg(), reg(), reg()});
  if (instruction.space == Space::None && dice.one_in(6)) {
    instruction.constant_address = dice.below(1 << 18);
  }
  if (with_control) {
    const auto field = [&dice](std::uint32_t limit) {
      return static_cast<std::uint8_t>(dice.below(limit));
    };
    const auto counter = [&] { return dice.one_in(2) ? field(6) : ControlFields::kNoCounter; };
    instruction.control = {field(8), dice.one_in(2), counter(), counter(),
                           dice.one_in(4) ? field(64) : std::uint8_t{0}};
  }
  return instruction;
}

LaneArray random_addresses(Dice& dice, Space space) {
  const bool in_buffer = space == Space::Global || space == Space::Texture;
  const std::uint32_t span = in_buffer ? dice.pick({1U << 10, 1U << 17}) : 1U << 12;
  const Address base = in_buffer ? kBuffer : 0;
  const Address start = base + Address{dice.below(span / 4)} * 4;
  LaneArray addresses = strided(start, dice.pick({0, 4, 4, 16, 132}));
  if (dice.one_in(4)) {
    std::ranges::generate(addresses, [&] { return base + dice.below(span); });
  }
  return addresses;
}

/// `extra` instructions go at random places in its code.
KernelScript random_kernel(std::uint32_t seed, const std::vector<const char*>& extra = {}) {
  Dice dice(seed);
  const std::uint32_t blocks = 1 + dice.below(10);
  KernelScript kernel{.info = launch(blocks, 1 + dice.below(128))};
  kernel.info.shared_bytes = dice.pick({0, 4096, 100'000});
  const bool with_control = dice.one_in(2);
  for (std::uint32_t count = 4 + dice.below(30); count > 0; --count) {
    kernel.code.push_back(random_instruction(dice, with_control));
  }
  for (const char* opcode : extra) {
    const std::uint32_t place = dice.below(static_cast<std::uint32_t>(kernel.code.size()));
    kernel.code.insert(kernel.code.begin() + place, op(opcode));
  }
  const bool sweeps = dice.one_in(4);
  kernel.each_warp = [seed, sweeps, code = kernel.code](WarpScript& warp) {
    Dice own(seed * std::uint64_t{1000} + warp.number());
    const std::size_t length = own.one_in(8) ? own.below(3) : (sweeps ? 5 : 2) * code.size();
    for (std::size_t step = 0; step < length; ++step) {
      const auto index = static_cast<std::uint32_t>(step % code.size());
      const LaneMask mask = own.pick({kAllLanes, kAllLanes, own.below(kAllLanes), LaneMask{0}});
      // Prefetchers need some loads whose next address can be guessed.
      const bool steady = sweeps && code[index].space == Space::Global;
      warp.access(index,
                  steady ? strided(kBuffer + step * 256 + warp.warp() * 1024, 8)
                         : random_addresses(own, code[index].space),
                  mask);
    }
  };
  return kernel;
}

Event random_transfer(Dice& dice, std::uint64_t stream) {
  const auto place = [&] { return kBuffer + dice.below(kBufferBytes / 2); };
  Event event{.kind = dice.one_in(4) ? Event::Kind::Memset : Event::Kind::Copy,
              .stream = stream,
              .address = place(),
              .bytes = dice.pick({0U, 5U, 4096U, dice.below(kBufferBytes / 2)})};
  if (event.kind == Event::Kind::Copy) {
    using enum CopyDirection;
    event.direction = dice.pick({HostToDevice, DeviceToHost, DeviceToDevice});
    event.source = place();
    event.pinned = !dice.one_in(4);
  }
  return event;
}

void add_random_step(Dice& dice, bool in_graph, TraceWriter& trace) {
  using enum Event::Kind;
  const std::uint64_t stream = dice.below(4);
  if (dice.one_in(3)) {
    const Event::Kind kind = dice.pick({Record, Record, Wait, Wait, Priority, SynchronizeStream});
    if (kind == Priority) {
      trace.add_event({.kind = kind, .stream = stream, .priority = dice.pick({0, -1, -9})});
    } else if (kind != SynchronizeStream || !in_graph) {
      trace.add_event({.kind = kind, .stream = stream, .marker = dice.below(2)});
    }
  }
  if (dice.one_in(3)) {
    trace.add_event(random_transfer(dice, stream));
    return;
  }
  if (dice.one_in(2)) {
    trace.add_event({.kind = Programmatic, .stream = stream});
  }
  std::vector<const char*> extra{"PREEXIT", "ACQBULK"};
  extra.resize(dice.below(3));
  KernelScript kernel = random_kernel(dice.below(1 << 20), extra);
  kernel.info.stream = stream;
  kernel.info.name = dice.pick({"one", "other"});
  add_kernel(trace, kernel);
}

/// Each of these keys gets one of its values, or keeps the preset's.
const std::vector<std::pair<const char*, std::vector<const char*>>> kChoices{
    {"launch.latency", {"1", "30"}},
    {"launch.start_interval", {"0", "3.5"}},
    {"launch.retire_interval", {"0", "40.3"}},
    {"sm.clock", {"700MHz", "3GHz"}},
    {"sm.schedulers", {"1", "3"}},
    {"sm.max_blocks", {"1", "2"}},
    {"sm.stall_counts", {"false"}},
    {"sm.fence_latency", {"1", "50"}},
    {"registers.banks", {"1", "3"}},
    {"registers.read_ports", {"2"}},
    {"instruction_cache.size", {"128B", "256B"}},
    {"constant.cache.size", {"128B"}},
    {"constant.cache.miss_latency", {"0", "90"}},
    {"load_store.queue", {"1", "2"}},
    {"load_store.loads", {"1", "5"}},
    {"load_store.first_access_latency", {"0"}},
    {"load_store.coalescing", {"lines", "strict"}},
    {"texture.own_cache", {"true"}},
    {"dram.masked_writes", {"true"}},
    {"shared.banks", {"7", "64"}},
    {"shared.conflict_rule", {"half_warp"}},
    {"l1.enabled", {"false"}},
    {"l1.reserved", {"255KiB", "220KiB"}},
    {"l1.ways", {"1", "9"}},
    {"l1.latency", {"2"}},
    {"l1.misses", {"1", "8"}},
    {"l1.stores", {"1", "8"}},
    {"l1.request_queue", {"1", "4"}},
    {"l1.merge_window", {"0", "90"}},
    {"l1.write_allocate", {"false"}},
    {"registers.read_window", {"1", "5"}},
    {"load_store.data_queue", {"1", "3"}},
    {"load_store.data_width", {"2", "3"}},
    {"l1.tag_banks", {"1", "2"}},
    {"l2.data_queue", {"0", "40"}},
    {"crossbar.header_cycles", {"0", "2.5"}},
    {"crossbar.multicast_entries", {"1", "5"}},
    {"crossbar.latency", {"2", "15"}},
    {"crossbar.request_bandwidth", {"7B/cycle", "256B/cycle"}},
    {"crossbar.reply_bandwidth", {"13B/cycle", "512B/cycle"}},
    {"crossbar.clusters", {"1", "2"}},
    {"l2.enabled", {"false", "true", "true"}},
    {"l2.dirty_share", {"0", "1"}},
    {"l2.persisting_share", {"0", "0.75"}},
    {"l2.partial_share", {"0", "1"}},
    {"l2.interleave", {"128B", "8KiB"}},
    {"l2.fetch_size", {"32B", "128B"}},
    {"l2.misses", {"1", "4"}},
    {"l2.write_backs", {"1", "4"}},
    {"l2.link_latency", {"1", "9"}},
    {"l2.link_requests", {"1", "4"}},
    {"dram.clock", {"500MHz", "4GHz"}},
    {"dram.banks", {"1", "5"}},
    {"dram.latency", {"1", "20"}},
    {"dram.read_queue", {"1", "4"}},
    {"dram.write_queue", {"1", "4"}},
    {"dram.pseudo_channels", {"1", "4"}},
    {"dram.read_rows", {"1", "3"}},
    {"dram.write_rows", {"1", "3"}},
    {"dram.write_high_watermark", {"0.4", "1"}},
    {"dram.write_low_watermark", {"0"}},
    {"dram.timing.refresh_stall", {"0ns", "1us"}},
    {"dram.batch", {"1", "4"}},
    {"dram.row_hit_limit", {"1"}},
    {"dram.refresh", {"all_bank", "off"}},
    {"dram.timing.refresh_interval", {"1us"}},
    {"launch.stream.gap", {"0ns", "100ns"}},
    {"launch.stream.interval", {"0ns", "30ns"}},
    {"launch.stream.trigger_gap", {"0ns"}},
    {"launch.graph.wait_gap", {"0ns"}},
    {"launch.concurrent_kernels", {"1", "2"}},
    {"l2.host_share", {"0", "1"}},
    {"copy.hand_over_latency", {"0ns"}},
    {"copy.in_flight", {"32KiB"}},
    {"copy.to_device.bandwidth", {"2000GB/s"}},
    {"tlb.page_size", {"4KiB"}},
    {"tlb.l1.entries", {"1", "70"}},
    {"tlb.l1.pages", {"1", "3"}},
    {"tlb.l2.entries", {"1"}},
    {"tlb.l2.pages", {"1"}},
    {"tlb.l2.latency", {"0"}},
    {"tlb.l2.lookups", {"0.3"}},
    {"tlb.l3.entries", {"1", "2"}},
    {"tlb.l3.pages", {"1"}},
    {"tlb.walkers", {"1"}},
    {"l2.pair_interleave", {"128B", "8KiB"}},
    {"l2.ordered_reads", {"0", "256"}},
};

void choose_policies(Dice& dice, Config& config) {
  for (const policy::RoleEntry& role : policy::catalogue().roles.values) {
    const auto count = static_cast<std::uint32_t>(role.options.size());
    config.set(role.key, role.options[dice.below(count)].row->name);
  }
  for (const auto& [key, parameter] : policy::catalogue().parameters) {
    const double larger = std::min(parameter.most, 3 * parameter.by_default);
    const double value = dice.pick({parameter.least, parameter.by_default, larger});
    config.set(key, format_value(all_keys()[find_key(key)], value));
  }
  config.set("l1.prefetch_queue", dice.pick({"1", "32"}));
  for (const Key& key : all_keys()) {
    if (key.kind == ValueKind::Boolean && key.by_default && dice.one_in(8)) {
      config.set(key.name, *key.by_default == 0 ? "true" : "false");
    }
  }
}

/// The tags of a thousand of the largest caches take gigabytes.
bool strains_host(const Key& key, double value) {
  return (key.name == "l2.size" && value > 64 * kMiB) || (key.name == "sm.count" && value > 16);
}

bool is_valid(const Config& config) {
  try {
    config.check();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

double any_value(Dice& dice, const Key& key) {
  if (key.kind == ValueKind::Boolean || key.kind == ValueKind::Choice) {
    const auto choices = static_cast<std::uint32_t>(key.allowed.choices.size());
    return dice.below(key.kind == ValueKind::Boolean ? 2 : choices);
  }
  const auto [least, most] = std::pair(key.allowed.least, key.allowed.most);
  const double between = std::floor(std::ldexp(most, -static_cast<int>(dice.below(16))));
  return dice.pick({least, most, std::max(least, between)});
}

}  // namespace

Trace random_trace(std::uint32_t seed) {
  return make_trace({random_kernel(2 * seed), random_kernel(2 * seed + 1)}, kAllocations);
}

void add_random_program(std::uint32_t seed, TraceWriter& trace) {
  Dice dice(seed);
  for (const Event& allocation : kAllocations) {
    trace.add_event(allocation);
  }
  for (int part = 0; part < 2; ++part) {
    const bool in_graph = dice.one_in(3);
    if (in_graph) {
      trace.add_event({.kind = Event::Kind::GraphBegin, .stream = 1});
    }
    for (int step = 0; step < 4; ++step) {
      add_random_step(dice, in_graph, trace);
    }
    if (in_graph) {
      trace.add_event({.kind = Event::Kind::GraphEnd, .stream = 1});
    }
  }
}

Trace random_program(std::uint32_t seed) {
  TraceWriter trace;
  add_random_program(seed, trace);
  return Trace(trace.finish());
}

Config random_config(std::uint32_t seed) {
  Dice dice(seed);
  Config config = Config::load("h100");
  for (const auto& [key, values] : kChoices) {
    const std::uint32_t choice = dice.below(static_cast<std::uint32_t>(values.size()) + 1);
    if (choice < values.size()) {
      config.set(key, values[choice]);
    }
  }
  const auto set = [&config](const char* key, std::uint32_t value) {
    config.set(key, std::to_string(value));
    return value;
  };
  set("sm.count", 1 + dice.below(5));
  const std::uint32_t partitions =
      set("l2.partitions", dice.one_in(16) ? 16 : dice.pick({1, 2, 2, 3, 4}));
  config.set("l2.link_topology", dice.pick({"switch", "ring"}));
  config.set("l2.placement_size", dice.pick({"4KiB", "64KiB"}));
  const std::uint32_t slices = set("l2.slices", partitions * (1 + dice.below(3)));
  const std::uint32_t ways = set("l2.ways", dice.pick({2, 3, 16}));
  set("dram.channels", partitions * (1 + dice.below(3)));
  set("l2.size", 128 * slices * ways * dice.pick({1, 5, 64}));
  if (seed % 2 != 0) {
    choose_policies(dice, config);
  }
  return config;
}

Config wild_config(std::uint32_t seed) {
  Dice dice(~seed);
  Config config = random_config(seed);
  for (const Key& key : all_keys()) {
    if (!dice.one_in(6)) {
      continue;
    }
    const double value = any_value(dice, key);
    Config changed = config;
    changed.set(key.name, format_value(key, value));
    if (is_valid(changed) && !strains_host(key, value)) {
      config = changed;
    }
  }
  return config;
}

}  // namespace gpusim::test
