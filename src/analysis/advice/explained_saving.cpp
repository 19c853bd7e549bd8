// explain_trace(): the accesses that the explain module draws, and what mending each would save.
//
// The saving is that of the whole fix, since padding an array mends all its accesses and not one
// unrolled copy. Where advice has a mend for the access, it is that mend, so that both give one
// figure.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "advice/rerun.hpp"
#include "base/text.hpp"
#include "explain/explanation.hpp"
#include "explain/traced.hpp"
#include "sites/sites.hpp"
#include "trace/missing_arguments.hpp"

namespace gpusim {
namespace {

using advice::Mend;
using advice::Subject;
using explain::TracedSite;

bool is_mendable(const TracedSite& site, const explain::Hardware& hardware) {
  return site.cost().excess() > 0 && explain::can_be_coalesced(site.worst, hardware);
}

/// For what advice leaves alone, such as constant loads or a stencil's misaligned neighbours.
Mend with_ideal_addresses(const Subject& subject, Space space) {
  std::vector<TracedSite> sites = sum_by_site(find_sites(
      subject.kernel, subject.gpu, [](const Instruction&) { return true; },
      explain::Survey::Whole));
  const explain::Hardware hardware = subject.hardware();
  std::erase_if(sites, [&](const TracedSite& site) {
    return site.worst.space != space || !is_mendable(site, hardware);
  });
  return {.simulated = fmt::format("Every {} access has ideal addresses.", explain::name_of(space)),
          .write = [&subject, sites = std::move(sites), hardware](TraceWriter& trace) {
            write_without_waste(trace, subject.kernel, sites, hardware);
          }};
}

Mend mend_for(const TracedSite& site, const Subject& subject) {
  const Space space = site.worst.space;
  if (space == Space::Shared && site.worst.kind == BankAccess::Atomic) {
    if (std::optional<Mend> mend = mend_shared_atomics(subject)) {
      return *mend;
    }
  }
  const Instruction& instruction = subject.code()[site.code_indices.front()];
  const auto holds_it = [&](const CodeSite& each) { return advice::belongs_to(each, instruction); };
  // A cp.async is in both spaces, and its conflicts are what makes it read sectors again.
  std::optional<Mend> mend =
      space == Space::Global ? mend_uncoalesced_access(subject) : std::nullopt;
  if (!mend || std::ranges::none_of(mend->sites, holds_it)) {
    mend = mend_bank_conflicts(subject);
  }
  return mend && std::ranges::any_of(mend->sites, holds_it) ? *mend
                                                            : with_ideal_addresses(subject, space);
}

std::uint64_t in_whole_cycles(double cycles) {
  return static_cast<std::uint64_t>(std::llround(cycles));
}

std::string describe_mended_kernel(const Mend& mend, const advice::Saving& saving) {
  const std::string outcome =
      fmt::format("Simulated: {} The kernel then takes {} cycles instead of {}: ", mend.simulated,
                  with_thousands(in_whole_cycles(saving.cycles - saving.saved.value)),
                  with_thousands(in_whole_cycles(saving.cycles)));
  return outcome +
         (saving.saved.value <= 0
              ? "the fix saves nothing, as the bottleneck is elsewhere."
              : fmt::format("the fix saves {} ({:.0f}%).",
                            with_thousands(in_whole_cycles(saving.saved.value)), saving.percent()));
}

void add_savings(explain::TracedKernel& traced, const Trace& trace, const Config& config,
                 const TraceQuestion& question) {
  const SimulationOptions run{.caches = question.caches,
                              .kernels = std::vector{traced.place},
                              .threads = question.threads,
                              .on_progress = question.on_progress};
  const KernelResult result = simulate(trace, config, run).at(0);
  const Subject subject{trace.file().open_kernel(traced.place), result, config.gpu()};
  const advice::Rerun rerun(trace, traced.place, result, config, run);
  const auto cycles_with = [&](const Mend* mend) {
    return rerun.simulate(mend, question.threads, question.on_progress);
  };
  const std::optional<Figure> baseline =
      rerun.needs_baseline() ? cycles_with(nullptr) : std::nullopt;
  std::map<std::string, std::optional<Figure>> by_mend;
  for (std::size_t place = 0; place < traced.sites.size(); ++place) {
    TracedAccess& access = traced.explanation.accesses[place];
    if (!access.explanation || !is_mendable(traced.sites[place], subject.hardware())) {
      continue;
    }
    const Mend mend = mend_for(traced.sites[place], subject);
    const auto [entry, is_new] = by_mend.try_emplace(mend.simulated);
    std::optional<Figure>& mended = entry->second;
    mended = is_new ? cycles_with(&mend) : mended;
    if (mended) {
      const advice::Saving saving = rerun.saving_of(mend, baseline, *mended);
      traced.explanation.cycles = in_whole_cycles(saving.cycles);
      access.cycles_if_fixed = in_whole_cycles(saving.cycles - saving.saved.value);
      access.explanation->saving =
          describe_mended_kernel(mend, saving) +
          (trace.kernel_count() > 1 ? " The trace's other launches do not run." : "");
    }
  }
}

}  // namespace

TraceExplanation explain_trace(const Trace& trace, const Config& config,
                               const TraceQuestion& question) {
  explain::TracedKernel traced = explain::find_accesses(trace, config, question);
  const explain::Hardware hardware = explain::hardware_of(config);
  const bool wastes = std::ranges::any_of(
      traced.sites, [&](const TracedSite& site) { return is_mendable(site, hardware); });
  if (question.simulates && wastes && !is_incomplete(traced.explanation.kernel)) {
    add_savings(traced, trace, config, question);
  }
  return std::move(traced.explanation);
}

}  // namespace gpusim
