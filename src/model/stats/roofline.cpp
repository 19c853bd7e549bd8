#include "stats/roofline.hpp"

#include <algorithm>
#include <cmath>

#include "isa/lanes.hpp"
#include "rules/sectors.hpp"
#include "stats/metric_parts.hpp"

namespace gpusim {
namespace {

using Table = MetricTable<KernelTotals>;
using enum Precision;

// Both tables are in the order of their enums.
constexpr EnumArray<Precision, PrecisionName> kPrecisionNames{{{
    {"flops.fp64", "FP64", "Those of the FP64 units"},
    {"flops.fp32", "FP32", "Those in FP32"},
    {"flops.fp16", "FP16", "Those in FP16 and BF16, outside the tensor cores"},
    {"flops.tensor.fp64", "tensor FP64", "Those of matrix products (mma, wgmma) of FP64"},
    {"flops.tensor.tf32", "tensor TF32", "Those of products of TF32"},
    {"flops.tensor.fp16", "tensor FP16", "Those of products of FP16"},
    {"flops.tensor.bf16", "tensor BF16", "Those of products of BF16"},
    {"flops.tensor.fp8", "tensor FP8", "Those of products of FP8 or narrower floats"},
    {"flops.tensor.int8", "tensor INT8", "Operations of products of 8-bit or narrower integers"},
}}};

constexpr EnumArray<MemoryLevel, MemoryLevelName> kLevelNames{{{
    {"L1", "roofline.l1.bytes", "roofline.l1.intensity", "roofline.l1.peak_gb_s"},
    {"L2", "roofline.l2.bytes", "roofline.l2.intensity", "roofline.l2.peak_gb_s"},
    {"DRAM", "roofline.dram.bytes", "roofline.dram.intensity", "roofline.dram.peak_gb_s"},
}}};

/// The GPUs that have asynchronous products reach their peak only through those.
double tensor_interval(const GpuConfig& gpu) {
  const bool has_wgmma = gpu.sm.architecture >= 90 && gpu.sm.architecture < 120;
  return has_wgmma ? std::min(gpu.wgmma.interval, gpu.units.tensor.interval)
                   : gpu.units.tensor.interval;
}

EnumArray<Precision, double> flops_in(const KernelTotals& totals) {
  EnumArray<Precision, double> flops;
  std::ranges::copy(totals.work.flops.values, flops.values.begin());
  return flops;
}

double all_flops(const KernelTotals& totals) {
  double sum = 0;
  for (const double flops : flops_in(totals).values) {
    sum += flops;
  }
  return sum;
}

std::uint64_t l1_bytes(const KernelTotals& totals) {
  using enum AccessClass;
  std::uint64_t wavefronts = 0;
  for (const AccessClass access : {SharedLoad, SharedStore, SharedAtomic}) {
    wavefronts += totals.by_class[access][InstructionCount::Wavefronts];
  }
  return totals.all[InstructionCount::Sectors] * kSectorBytes +
         wavefronts * totals.wavefront_bytes + totals.machine[MachineCount::WgmmaOperandBytes];
}

std::uint64_t bytes_at(MemoryLevel level, const KernelTotals& totals) {
  using enum InstructionCount;
  using enum MachineCount;
  if (level == MemoryLevel::L2) {
    return kSectorBytes *
           (totals.all[L2ReadSectors] + totals.all[L2WriteSectors] + totals.all[L2AtomicSectors]);
  }
  return level == MemoryLevel::L1 ? l1_bytes(totals)
                                  : totals.machine[DramReadBytes] + totals.machine[DramWriteBytes];
}

void add_level(Table& table, MemoryLevel level, std::string_view traffic) {
  const auto bytes = [level](const KernelTotals& totals) {
    return static_cast<double>(bytes_at(level, totals));
  };
  const MemoryLevelName& name = name_of(level);
  table.add({name.bytes, MetricUnit::Bytes, traffic}, bytes);
  table.add({name.intensity, MetricUnit::Ratio,
             "Arithmetic intensity there: flops for each of those bytes, or 0 if there are none"},
            Table::ratio(all_flops, bytes));
  table.add({name.peak, MetricUnit::Ratio, "That level's peak bandwidth, in GB/s"},
            [level](const KernelTotals& totals) { return totals.roofs.gigabytes_a_second[level]; });
}

}  // namespace

const PrecisionName& name_of(Precision precision) {
  return kPrecisionNames[precision];
}

const MemoryLevelName& name_of(MemoryLevel level) {
  return kLevelNames[level];
}

Roofs roofs_of(const GpuConfig& gpu) {
  constexpr double kGiga = 1e9;
  const double sm_gigahertz = gpu.sm.count * static_cast<double>(gpu.sm.clock) / kGiga;
  const double fused = 2 * gpu.sm.schedulers * sm_gigahertz;
  const auto of_unit = [&](const UnitConfig& unit) {
    return kWarpSize * fused / std::ceil(unit.interval);
  };
  const double tensor = 1024 * fused / tensor_interval(gpu);
  const double l2_gigahertz = gpu.l2.slices * static_cast<double>(gpu.l2.clock) / kGiga;
  return {.gflops = {{of_unit(gpu.units.fp64), of_unit(gpu.units.fp32), 2 * of_unit(gpu.units.fp16),
                      tensor / 16, tensor / 2, tensor, tensor, 2 * tensor, 2 * tensor}},
          .gigabytes_a_second = {{wavefront_bytes(gpu) * gpu.load_store.data_width * sm_gigahertz,
                                  gpu.l2.read_bandwidth * l2_gigahertz,
                                  static_cast<double>(peak_bytes_per_second(gpu.dram)) / kGiga}}};
}

Precision main_precision(const EnumArray<Precision, double>& flops, const Roofs& roofs) {
  Precision longest = Fp32;
  for (const Precision each : enum_values<Precision>()) {
    if (flops[each] / roofs.gflops[each] > flops[longest] / roofs.gflops[longest]) {
      longest = each;
    }
  }
  return longest;
}

void add_roofline_metrics(Table& table) {
  using enum MetricUnit;
  table.add({"flops", Count, "Floating-point operations of active lanes; a multiply-add is two"},
            all_flops);
  for (const Precision precision : enum_values<Precision>()) {
    table.add({name_of(precision).key, Count, name_of(precision).description},
              [precision](const KernelTotals& totals) { return flops_in(totals)[precision]; });
  }
  table.add({"roofline.move_flops", Count,
             "What Nsight Compute counts besides, for FP16 instructions that only load a constant "
             "or convert a value"},
            [](const KernelTotals& totals) { return static_cast<double>(totals.work.move_flops); });
  table.add(
      {"roofline.guarded_flops", Count,
       "The most by which those counts are too high, since a captured trace lacks the guards "
       "of arithmetic"},
      [](const KernelTotals& totals) { return static_cast<double>(totals.work.guarded_flops); });
  table.add({"roofline.gflops", Ratio, "The attained rate: flops over time, in GFLOP/s"},
            Table::ratio(all_flops, microseconds_of, 1e-3));
  table.add({"roofline.peak_gflops", Ratio, "The peak rate of the kernel's main precision"},
            [](const KernelTotals& totals) {
              return totals.roofs.gflops[main_precision(flops_in(totals), totals.roofs)];
            });
  add_level(table, MemoryLevel::L1, "Sectors asked of the L1, and passes through shared memory");
  add_level(table, MemoryLevel::L2, "Sectors that the SMs read, wrote and updated in the L2");
  add_level(table, MemoryLevel::Dram, "Bytes read from DRAM and written to it");
}

}  // namespace gpusim
