#include "advice/examination.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "explain/survey.hpp"
#include "gpusim/error.hpp"
#include "isa/system_header.hpp"

namespace gpusim::advice {
namespace {

/// A launch varies by about this much with a refresh of DRAM or a cold instruction cache.
constexpr double kLeastCycles = 400;

constexpr std::array kFinders = {mend_bank_conflicts, mend_uncoalesced_access, mend_spills,
                                 mend_global_atomics, mend_shared_atomics,     mend_low_occupancy,
                                 mend_small_grid,     mend_tail_wave};

SimulationOptions sampled_if_long(SimulationOptions run, const KernelInfo& launch) {
  constexpr std::uint64_t kMostInstructionsInFull = 3'000'000;
  run.sample = run.sample || launch.warp_instructions > kMostInstructionsInFull;
  return run;
}

}  // namespace

Examination::Examination(const Trace& trace, std::size_t place, const KernelResult& result,
                         const Config& config, const SimulationOptions& run, double least_percent)
    : subject_{trace.file().open_kernel(place), result, config.gpu(),
               std::max(kLeastCycles, result.metrics["cycles"] * least_percent / 100)},
      rerun_(trace, place, result, config, sampled_if_long(run, result.kernel)) {
  if (subject_.active_cycles() <= 2 * subject_.least_cycles) {
    return;
  }
  for (const auto find : kFinders) {
    try {
      if (std::optional<Mend> mend = find(subject_)) {
        mends_.push_back(std::move(*mend));
      }
    } catch (const InputError&) {
      // The change would leave a block too large for an SM.
    }
  }
  std::ranges::stable_sort(mends_, std::greater(), &Mend::promise);
}

std::optional<Remedy> Examination::remedy_of(const Mend& mend,
                                             const std::optional<Figure>& baseline,
                                             const Figure& mended, SourceLines& sources) const {
  const Saving saving = rerun_.saving_of(mend, baseline, mended);
  const auto& [cycles, saved, ran_apart] = saving;
  if (saved.value < subject_.least_cycles || saved.low() <= 0) {
    return std::nullopt;
  }
  Remedy remedy{.kernel = subject_.result.kernel,
                .cause = mend.cause,
                .finding = mend.finding,
                .change = mend.change,
                .simulated = mend.simulated,
                .cycles = static_cast<std::uint64_t>(std::llround(cycles)),
                .ran_apart = ran_apart,
                .cycles_saved = static_cast<std::uint64_t>(std::llround(saved.value)),
                .cycles_saved_interval = saved.interval,
                .percent_saved = saving.percent()};
  locate(mend, remedy);
  remedy.source_text = sources.line(remedy.source_file, remedy.source_line);
  return remedy;
}

void Examination::locate(const Mend& mend, Remedy& remedy) const {
  const KernelCode& code = subject_.kernel.code();
  const auto is_users = [&code](const Instruction& each) {
    return each.source_line != 0 && !is_system_header(explain::file_of(each, code));
  };
  const Instruction* named = &code.instructions[mend.place.value_or(0)];
  remedy.pc = mend.place ? std::optional(named->pc) : std::nullopt;
  const auto before = std::span(code.instructions).first(mend.place.value_or(0));
  if (const auto nearest = std::find_if(before.rbegin(), before.rend(), is_users);
      named->source_line != 0 && !is_users(*named) && nearest != before.rend()) {
    named = &*nearest;
    remedy.line_is_nearest = true;
  }
  remedy.source_file = explain::file_of(*named, code);
  remedy.source_line = named->source_line;
}

}  // namespace gpusim::advice
