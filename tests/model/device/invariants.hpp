// What must hold of every kernel's result, alone or in a program.
#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include "gpusim/results.hpp"
#include "support/catch.hpp"

namespace gpusim::test {

/// GPUSIM_SEEDS asks for a longer or a shorter search than the usual one.
inline std::uint32_t seed_count() {
  const char* wanted = std::getenv("GPUSIM_SEEDS");
  return wanted != nullptr ? static_cast<std::uint32_t>(std::stoul(wanted)) : 60;
}

/// The metrics that differ, so that a failure says which.
inline std::string differences(const std::vector<KernelResult>& ours,
                               const std::vector<KernelResult>& theirs) {
  std::string keys;
  const auto compare = [&keys](const Metrics& one, const Metrics& other) {
    for (std::size_t index = 0; index < one.values().size(); ++index) {
      if (one.values()[index] != other.values()[index]) {
        keys.append(one.definitions()[index].key).append(" ");
      }
    }
  };
  for (std::size_t kernel = 0; kernel < ours.size(); ++kernel) {
    compare(ours[kernel].metrics, theirs.at(kernel).metrics);
    for (std::size_t index = 0; index < ours[kernel].instructions.size(); ++index) {
      compare(ours[kernel].instructions[index].metrics,
              theirs[kernel].instructions.at(index).metrics);
    }
  }
  return keys;
}

template <typename Items>
double sum_of(const Items& items, std::string_view key) {
  double sum = 0;
  for (const auto& item : items) {
    sum += item.metrics[key];
  }
  return sum;
}

inline void check_traffic(const Metrics& metrics) {
  const double l1_misses = metrics["global.load.sectors"] - metrics["global.load.l1_hit_sectors"] +
                           metrics["local.load.sectors"] - metrics["local.load.l1_hit_sectors"] +
                           metrics["texture.sectors"] - metrics["texture.l1_hit_sectors"];
  const double l1_reads = l1_misses + metrics["l1.prefetch.sectors"];
  CHECK(l1_reads == metrics["l2.read.sectors"] + metrics["merged.load.sectors"]);
  CHECK(metrics["global.store.sectors"] + metrics["local.store.sectors"] -
            metrics["l1.kept_store.sectors"] + metrics["l1.write_back.sectors"] ==
        metrics["l2.write.sectors"] + metrics["merged.store.sectors"]);
  CHECK(metrics["global.atomic.sectors"] == metrics["l2.atomic.sectors"]);
  CHECK(metrics["crossbar.request.bytes"] ==
        32 * (metrics["l2.write.sectors"] + metrics["l2.atomic.sectors"]));
  CHECK(metrics["crossbar.reply.bytes"] >= 32 * l1_reads);
  CHECK(metrics["crossbar.reply.bytes"] <= 32 * (l1_reads + metrics["l2.atomic.sectors"]));
  CHECK(metrics["l2.read.hit_sectors"] <= metrics["l2.read.sectors"]);
  CHECK(metrics["dram.load.bytes"] + metrics["dram.fill.bytes"] == metrics["dram.read.bytes"]);
  CHECK(metrics["l2.write_back.bytes"] == metrics["dram.write.bytes"]);
  CHECK(metrics["l1.prefetch.late_sectors"] <= metrics["l1.prefetch.useful_sectors"]);
  CHECK(metrics["l2.prefetch.useful_sectors"] <=
        metrics["l2.read.hit_sectors"] + metrics["merged.load.sectors"]);
  CHECK(metrics["l2.prefetch.late_sectors"] <= metrics["l2.prefetch.useful_sectors"]);
}

/// A kernel may use what another has prefetched, so this holds only for all that ran together.
inline void check_prefetches(const std::vector<KernelResult>& kernels) {
  for (const std::string level : {"l1", "l2"}) {
    CHECK(sum_of(kernels, level + ".prefetch.useful_sectors") <=
          sum_of(kernels, level + ".prefetch.sectors"));
  }
}

inline void check_conservation(const KernelResult& result) {
  const Metrics& metrics = result.metrics;
  CHECK(metrics["instructions"] == static_cast<double>(result.kernel.warp_instructions));
  CHECK(metrics["blocks"] == static_cast<double>(result.kernel.recorded_blocks));
  check_traffic(metrics);

  CHECK(sum_of(result.instructions, "warp_cycles") == metrics["warp_cycles"]);
  CHECK(sum_of(result.allocations, "read.sectors") ==
        metrics["global.load.sectors"] + metrics["texture.sectors"]);
  double stalls = 0;
  for (const Share& stall : result.stalls) {
    stalls += stall.percent;
  }
  CHECK(stalls == Approx(metrics["instructions"] > 0 ? 100 : 0));
}

}  // namespace gpusim::test
