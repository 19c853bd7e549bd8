// Each cause has a function that looks for it in a kernel, and says how to write the kernel without
// it. Those functions only screen; what a mend saves is found by simulating it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/gpu_config.hpp"
#include "explain/warp_access.hpp"
#include "gpusim/advice.hpp"
#include "gpusim/sites.hpp"
#include "rules/occupancy.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim::advice {

/// A simulated launch. It must outlive the mends that are found in it.
struct Subject {
  KernelReader kernel;
  const KernelResult& result;
  GpuConfig gpu;
  double least_cycles = 0;  ///< A cause that cannot cost this much is not worth simulating.

  const KernelInfo& info() const { return kernel.info(); }
  const std::vector<Instruction>& code() const { return kernel.code().instructions; }
  explain::Hardware hardware() const { return explain::hardware_of(gpu); }
  double active_cycles() const { return result.metrics["active_cycles"]; }
  /// A count for the whole GPU, divided between the SMs that have a block.
  double per_busy_sm(double count) const;
  /// How many blocks of such a launch of this code an SM holds.
  std::uint32_t blocks_per_sm(const KernelInfo& launch) const;
  /// The first instruction of a site of the result.
  std::uint32_t place_of(const CodeSite& site) const;
  /// The use of the busiest resource, in percent.
  double busiest_use() const;
};

struct Mend {
  Cause cause = Cause::BankConflicts;
  /// The instruction at fault. Without one, the kernel's first line is named.
  std::optional<std::uint32_t> place;
  /// For conflicts and uncoalesced accesses: all the places in the source that it mends.
  std::vector<CodeSite> sites;
  std::string finding;
  std::string change;
  std::string simulated;
  /// A rough guess at the cycles at stake. It orders the simulations, and is never shown.
  double promise = 0;
  /// For a further launch that the change needs. They count against its saving.
  double added_cycles = 0;
  /// Adds the mended kernel to a trace. Throws InputError if there can be no such kernel.
  std::function<void(TraceWriter&)> write;
};

std::optional<Mend> mend_bank_conflicts(const Subject& subject);
std::optional<Mend> mend_uncoalesced_access(const Subject& subject);
std::optional<Mend> mend_spills(const Subject& subject);
std::optional<Mend> mend_low_occupancy(const Subject& subject);
std::optional<Mend> mend_small_grid(const Subject& subject);
std::optional<Mend> mend_tail_wave(const Subject& subject);
std::optional<Mend> mend_global_atomics(const Subject& subject);
std::optional<Mend> mend_shared_atomics(const Subject& subject);

/// Whether an instruction is one of those that a site of the result adds up.
bool belongs_to(const CodeSite& site, const Instruction& instruction);
/// " There is more at a.cu:7, a.cu:9." for the sites after the first; empty if there are none.
std::string list_other_sites(const std::vector<CodeSite>& sites);

}  // namespace gpusim::advice
