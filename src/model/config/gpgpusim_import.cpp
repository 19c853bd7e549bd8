#include "config/gpgpusim_import.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/text.hpp"
#include "config/gpgpusim_options.hpp"
#include "config/key.hpp"
#include "config/value.hpp"
#include "gpusim/error.hpp"

namespace gpusim {
namespace {

using Option = GpgpusimOptions::Option;
using NamePair = std::pair<std::string_view, std::string_view>;
using Translation = std::initializer_list<NamePair>;

/// Options whose value is a key's as it stands.
constexpr auto kSameMeaning = std::to_array<NamePair>({
    {"gpgpu_shader_registers", "registers.count"},
    {"gpgpu_shader_cta", "sm.max_blocks"},
    {"gpgpu_num_sched_per_core", "sm.schedulers"},
    {"gpgpu_shmem_num_banks", "shared.banks"},
    {"gpgpu_smem_latency", "shared.latency"},
    {"gpgpu_l1_latency", "l1.latency"},
    {"gpgpu_l1_banks", "l1.tag_banks"},
    {"gpgpu_frfcfs_dram_sched_queue_size", "dram.read_queue"},
    {"gpgpu_max_concurrent_kernel", "launch.concurrent_kernels"},
    {"gpgpu_kernel_launch_latency", "launch.overhead"},
});

/// Accel-Sim's options of the form "latency,interval". Its latencies leave out the stages of its
/// pipeline, so only the intervals mean the same.
constexpr auto kUnitIntervals = std::to_array<NamePair>({
    {"trace_opcode_latency_initiation_int", "units.integer.interval"},
    {"trace_opcode_latency_initiation_sp", "units.fp32.interval"},
    {"trace_opcode_latency_initiation_dp", "units.fp64.interval"},
    {"trace_opcode_latency_initiation_sfu", "units.special.interval"},
});

/// The fields of -gpgpu_dram_timing_opt that are durations, in cycles of the DRAM clock.
constexpr auto kDramTimings = std::to_array<NamePair>({
    {"cl", "dram.timing.read"},
    {"wl", "dram.timing.write"},
    {"rcd", "dram.timing.activate_to_read"},
    {"ras", "dram.timing.activate_to_precharge"},
    {"rrd", "dram.timing.activate_to_activate"},
    {"rp", "dram.timing.precharge"},
    {"rtpl", "dram.timing.read_to_precharge"},
    {"wr", "dram.timing.write_recovery"},
    {"cdlr", "dram.timing.write_to_read"},
});

std::string_view preset_for(double architecture) {
  constexpr auto kFromArchitecture = std::to_array<std::pair<double, std::string_view>>(
      {{90, "h100"}, {86, "rtx4090"}, {80, "a100"}, {50, "v100"}, {20, "fermi"}, {0, "g80"}});
  return std::ranges::find_if(kFromArchitecture,
                              [&](const auto& row) { return architecture >= row.first; })
      ->second;
}

/// "[S:]sets:line:ways,replacement:write:allocation:write_allocation[:index],mshr:entries:..."
struct CacheOption {
  const Option* option = nullptr;  ///< Null if the file has none.
  double bytes = 0;                ///< 0 for "none".
  double ways = 0;
  std::vector<std::string_view> policies;
  std::optional<double> mshrs;
};

class Importer {
 public:
  Importer(std::string_view text, const std::string& file) : options_(text, file), file_(file) {}

  Document run() {
    const std::string_view preset = import_architecture();
    for (const auto& [name, key] : kSameMeaning) {
      if (const Option* option = options_.take(name)) {
        set_if_allowed(*option, key, options_.number(*option));
      }
    }
    import_sms();
    import_choices();
    import_clocks();
    import_l1_and_shared_memory();
    import_l2();
    import_read_only_caches();
    import_dram_timing();

    const std::vector<std::string> left_out = options_.not_taken();
    if (left_out.size() == options_.size()) {
      throw InputError(file_, 1,
                       "this looks like a GPGPU-Sim config, but none of its options has a "
                       "counterpart; give the gpgpusim.config that describes the GPU");
    }
    document_.notes.insert(
        document_.notes.begin(),
        fmt::format("{} is a GPGPU-Sim config: {} of its {} set {}, and the rest are those of the "
                    "preset {}; 'gpusim config show' lists them",
                    quote(file_), options_.size() - left_out.size(),
                    count_of(options_.size(), "option"), count_of(document_.entries.size(), "key"),
                    preset));
    if (!left_out.empty()) {
      document_.notes.push_back("left out, having no counterpart: " + join(left_out, " "));
    }
    document_.entries.push_back({.key = "extends", .text = std::string(preset), .line = 1});
    return std::move(document_);
  }

 private:
  void set(const Option& option, std::string_view key, std::string_view text) {
    try {
      parse_value(all_keys()[find_key(key)], text);
    } catch (const InputError& error) {
      options_.fail(option, error.what());
    }
    document_.entries.push_back(
        {.key = std::string(key), .text = std::string(text), .line = option.line});
  }

  void set(const Option& option, std::string_view key, double value) {
    set(option, key, format_value(all_keys()[find_key(key)], value));
  }

  /// For a value that GPGPU-Sim can take and this model cannot, such as 256 ways.
  void set_nearest(const Option& option, std::string_view key, double value) {
    const Key& row = all_keys()[find_key(key)];
    const double nearest = std::clamp(value, row.allowed.least, row.allowed.most);
    if (nearest != value) {
      document_.notes.push_back(fmt::format("{} is {}, the nearest that it allows to -{}'s {}", key,
                                            format_value(row, nearest), option.name,
                                            format_value(row, value)));
    }
    set(option, key, nearest);
  }

  /// Where a key cannot be 0, GPGPU-Sim's 0 means that the option is off or unlimited.
  void set_if_allowed(const Option& option, std::string_view key, double value) {
    if (value == 0 && all_keys()[find_key(key)].allowed.least > 0) {
      options_.put_back(option);
    } else {
      set_nearest(option, key, value);
    }
  }

  bool set_choice(const Option& option, std::string_view key, std::string_view word,
                  Translation names) {
    const auto* const found = std::ranges::find(names, word, &NamePair::first);
    if (found != names.end()) {
      set(option, key, found->second);
    }
    return found != names.end();
  }

  /// `by_default` is GPGPU-Sim's own default.
  double number_of(std::string_view name, double by_default) {
    const Option* option = options_.take(name);
    return option != nullptr ? options_.number(*option) : by_default;
  }

  std::vector<double> numbers_of(const Option& option, char separator, std::size_t count,
                                 std::string_view form) const {
    std::vector<double> numbers;
    for (const std::string_view piece : split(option.value, separator)) {
      numbers.push_back(options_.number(option, piece));
    }
    if (numbers.size() < count) {
      options_.fail(option, fmt::format("it takes {}, not {}", form, quote(option.value)));
    }
    return numbers;
  }

  std::string_view import_architecture() {
    constexpr double kDefaultArchitecture = 70;
    const Option* option = options_.take("gpgpu_compute_capability_major");
    double architecture = 0;
    if (option != nullptr) {
      architecture = 10 * options_.number(*option) + number_of("gpgpu_compute_capability_minor", 0);
    } else {
      option = options_.take("gpgpu_ptx_force_max_capability");
      architecture = option != nullptr ? options_.number(*option) : 0;
    }
    if (option == nullptr || architecture == 0) {
      return preset_for(kDefaultArchitecture);
    }
    set(*option, "sm.architecture", architecture);
    return preset_for(architecture);
  }

  void import_sms() {
    const Option* clusters = options_.take("gpgpu_n_clusters");
    const Option* cores = options_.take("gpgpu_n_cores_per_cluster");
    if (clusters != nullptr || cores != nullptr) {
      set(clusters != nullptr ? *clusters : *cores, "sm.count",
          number_of("gpgpu_n_clusters", 10) * number_of("gpgpu_n_cores_per_cluster", 3));
    }
    if (const Option* option = options_.take("gpgpu_shader_core_pipeline")) {
      const std::vector<double> sizes = numbers_of(*option, ':', 2, "THREADS:WARP_SIZE");
      if (sizes[1] != 32) {
        options_.fail(*option, fmt::format("a warp has 32 threads here, not {}", sizes[1]));
      }
      set(*option, "sm.max_warps", sizes[0] / sizes[1]);
    }
    for (const auto& [name, key] : kUnitIntervals) {
      if (const Option* option = options_.take(name)) {
        set(*option, key, numbers_of(*option, ',', 2, "LATENCY,INTERVAL")[1]);
      }
    }
  }

  void import_choices() {
    const auto choose = [this](std::string_view name, std::string_view key, Translation names) {
      const Option* option = options_.take(name);
      if (option != nullptr && !set_choice(*option, key, split(option->value, ':')[0], names)) {
        options_.put_back(*option);
      }
    };
    choose("gpgpu_scheduler", "sm.scheduler",
           {{"gto", "oldest_first"}, {"lrr", "round_robin"}, {"two_level_active", "two_level"}});
    choose("gpgpu_dram_scheduler", "dram.scheduler", {{"0", "fcfs"}, {"1", "fr_fcfs"}});
    choose("gpgpu_shmem_warp_parts", "shared.conflict_rule", {{"1", "warp"}, {"2", "half_warp"}});
    choose("gpgpu_perfect_inst_const_cache", "instruction_cache.perfect",
           {{"0", "false"}, {"1", "true"}});
    if (const Option* option = options_.take("gpgpu_coalesce_arch")) {
      const double architecture = options_.number(*option);
      if (architecture >= 20) {
        set(*option, "load_store.coalescing", architecture >= 40 ? "sectors" : "lines");
      } else {
        options_.put_back(*option);
      }
    }
  }

  void import_clocks() {
    constexpr double kWidestBus = 32;
    const Option* option = options_.take("gpgpu_clock_domains");
    if (option == nullptr) {
      return;
    }
    const std::vector<double> megahertz = numbers_of(*option, ':', 4, "CORE:INTERCONNECT:L2:DRAM");
    set(*option, "sm.clock", std::round(megahertz[0] * kMegahertz));
    set(*option, "l2.clock", std::round(megahertz[2] * kMegahertz));
    dram_hertz_ = megahertz[3] * kMegahertz;
    // A bus here is a power of two, up to a sector. The clock makes up the channel's bandwidth.
    const double bytes = number_of("gpgpu_dram_buswidth", 4) *
                         number_of("gpgpu_n_mem_per_ctrlr", 1) *
                         number_of("dram_data_command_freq_ratio", 2);
    const double bus = std::bit_floor(static_cast<unsigned>(std::clamp(bytes, 1.0, kWidestBus)));
    set(*option, "dram.bus_bandwidth", bus);
    set(*option, "dram.pseudo_channels", 1);
    set_nearest(*option, "dram.clock", std::round(dram_hertz_ * bytes / bus));
  }

  CacheOption cache_of(std::string_view name) {
    CacheOption cache{options_.take(name)};
    if (cache.option == nullptr || cache.option->value == "none") {
      return cache;
    }
    const Option& option = *cache.option;
    const std::vector<std::string_view> groups = split(option.value, ',');
    const std::vector<std::string_view> shape = split(groups[0], ':');
    if (shape.size() < 3 || shape.size() > 4 || groups.size() < 3) {
      options_.fail(option,
                    "it takes SETS:LINE:WAYS,POLICIES,MSHRS or none, not " + quote(option.value));
    }
    const auto size = [&](int back) { return options_.number(option, shape.end()[-back]); };
    cache.ways = size(1);
    cache.bytes = size(3) * size(2) * size(1);
    cache.policies = split(groups[1], ':');
    cache.policies.resize(4);
    // A streaming cache, 's', ignores its number of MSHRs.
    if (const auto mshr = split(groups[2], ':'); mshr.size() > 1 && cache.policies[2] != "s") {
      cache.mshrs = options_.number(option, mshr[1]);
    }
    return cache;
  }

  void import_data_cache(const CacheOption& cache, const std::string& level) {
    const Option& option = *cache.option;
    set(option, level + ".enabled", cache.bytes > 0 ? "true" : "false");
    if (cache.bytes == 0) {
      return;
    }
    set_nearest(option, level + ".ways", cache.ways);
    set_choice(option, level + ".replacement", cache.policies[0], {{"L", "lru"}, {"F", "fifo"}});
    // 'L' writes local memory back, and evicts on a global store.
    set_choice(
        option, level + ".write_policy", cache.policies[1],
        {{"B", "write_back"}, {"T", "write_through"}, {"E", "write_evict"}, {"L", "write_evict"}});
    if (cache.mshrs) {
      set_nearest(option, level + ".misses", *cache.mshrs);
    }
  }

  /// GPGPU-Sim sizes the two apart, and here l1.size is their sum.
  void import_l1_and_shared_memory() {
    constexpr double kDefaultSharedBytes = 16 * kKiB;
    const CacheOption l1 = cache_of("gpgpu_cache:dl1");
    const Option* shared = options_.take("gpgpu_shmem_size");
    const Option* unified = options_.take("gpgpu_unified_l1d_size");
    const Option* const source = l1.option != nullptr ? l1.option : shared;
    const double shared_bytes = number_of("gpgpu_shmem_size", kDefaultSharedBytes);
    const double unified_bytes = number_of("gpgpu_unified_l1d_size", 0) * kKiB;
    if (source != nullptr) {
      const bool adapts = number_of("gpgpu_adaptive_cache_config", 0) != 0;
      set(shared != nullptr ? *shared : *source, "shared.size", shared_bytes);
      set(*source, "shared.carve_out", adapts ? 0 : shared_bytes);
    }
    if (unified_bytes > 0) {
      set(*unified, "l1.size", unified_bytes);
    } else if (source != nullptr) {
      set(*source, "l1.size", l1.bytes + shared_bytes);
    }
    if (source == nullptr) {
      return;
    }
    // With no option, GPGPU-Sim has no L1.
    import_data_cache(l1.option != nullptr ? l1 : CacheOption{source}, "l1");
    if (l1.bytes > 0) {
      set(*source, "l1.reserved", 0);
      set(*source, "l1.write_allocate", l1.policies[3] == "N" ? "false" : "true");
    }
  }

  /// The option describes one of the slices, which GPGPU-Sim calls sub-partitions.
  void import_l2() {
    const CacheOption l2 = cache_of("gpgpu_cache:dl2");
    const Option* channels = options_.take("gpgpu_n_mem");
    if (channels != nullptr) {
      set(*channels, "dram.channels", options_.number(*channels));
    }
    if (l2.option != nullptr || channels != nullptr) {
      set(channels != nullptr ? *channels : *l2.option, "l2.partitions", 1);
    }
    if (l2.option == nullptr) {
      return;
    }
    const double slices =
        number_of("gpgpu_n_mem", 8) * number_of("gpgpu_n_sub_partition_per_mchannel", 1);
    set(*l2.option, "l2.slices", slices);
    import_data_cache(l2, "l2");
    if (l2.bytes > 0) {
      set(*l2.option, "l2.size", slices * l2.bytes);
    }
  }

  void import_read_only_caches() {
    for (const auto& [name, key] : Translation{{"gpgpu_cache:il1", "instruction_cache.size"},
                                               {"gpgpu_const_cache:l1", "constant.cache.size"}}) {
      if (const CacheOption cache = cache_of(name); cache.option != nullptr) {
        set_if_allowed(*cache.option, key, cache.bytes);
      }
    }
  }

  /// The fields are "nbk=16:CCD=1:...", or in old files only the numbers, in a fixed order.
  std::map<std::string, double, std::less<>> timing_fields(const Option& option) const {
    const std::vector<std::string_view> order =
        split_words("nbk ccd rrd rcd ras rp rc cl wl cdlr wr nbkgrp ccdl rtpl");
    std::map<std::string, double, std::less<>> fields;
    std::size_t place = 0;
    for (const std::string_view piece : split(option.value, ':')) {
      const std::vector<std::string_view> sides = split(piece, '=');
      if (sides.size() == 2) {
        fields[to_lower(sides[0])] = options_.number(option, sides[1]);
      } else if (!piece.empty() && place < order.size()) {
        fields[std::string(order[place++])] = options_.number(option, piece);
      }
    }
    return fields;
  }

  void import_dram_timing() {
    constexpr double kPicosecondsPerSecond = 1e12;
    const Option* option = dram_hertz_ > 0 ? options_.take("gpgpu_dram_timing_opt") : nullptr;
    if (option == nullptr) {
      return;
    }
    auto fields = timing_fields(*option);
    const auto set_cycles = [&](std::string_view key, double cycles) {
      set(*option, key, std::round(cycles * kPicosecondsPerSecond / dram_hertz_));
    };
    for (const auto& [name, key] : kDramTimings) {
      if (const auto field = fields.find(name); field != fields.end()) {
        set_cycles(key, field->second);
      }
    }
    if (fields.contains("rcd")) {
      set_cycles("dram.timing.activate_to_write", std::max(0.0, fields["rcd"] - fields["wl"] - 1));
    }
    if (fields.contains("nbk")) {
      set(*option, "dram.banks", fields["nbk"]);
      set(*option, "dram.bank_groups", std::max(1.0, fields["nbkgrp"]));
    }
    if (fields["ccd"] > 0) {
      set_nearest(*option, "dram.timing.same_group_bursts",
                  std::max(1.0, std::round(fields["ccdl"] / fields["ccd"])));
    }
  }

  GpgpusimOptions options_;
  const std::string& file_;
  Document document_;
  double dram_hertz_ = 0;
};

}  // namespace

Document import_gpgpusim_config(std::string_view text, const std::string& file) {
  return Importer(text, file).run();
}

}  // namespace gpusim
