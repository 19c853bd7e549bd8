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

/// The kernel's wasteful accesses to a space, with the unrolled copies of each as one site.
std::vector<TracedSite> mendable_sites(const Subject& subject, Space space) {
  const auto all = [](const Instruction&) { return true; };
  std::vector<TracedSite> sites =
      sum_by_site(find_sites(subject.kernel, subject.gpu, all, explain::Survey::Whole));
  std::erase_if(sites, [space, hardware = subject.hardware()](const TracedSite& site) {
    return site.worst.space != space || !is_mendable(site, hardware);
  });
  return sites;
}

Mend with_ideal_addresses(const Subject& subject, const std::vector<TracedSite>& sites) {
  return {.sites = {sites.begin(), sites.end()},
          .simulated = fmt::format("Every {} access has ideal addresses.", sites.at(0).space),
          .write = [&subject, sites](TraceWriter& trace) {
            write_without_waste(trace, subject.kernel, sites, subject.hardware());
          }};
}

/// Advice leaves some waste alone, such as that of constant loads or of a stencil's neighbours.
Mend mend_for(const TracedSite& site, const Subject& subject) {
  const Space space = site.worst.space;
  if (space == Space::Shared && site.worst.kind == BankAccess::Atomic) {
    if (std::optional<Mend> mend = mend_shared_atomics(subject)) {
      return *mend;
    }
  }
  const std::optional<Mend> mend = space == Space::Shared   ? mend_bank_conflicts(subject)
                                   : space == Space::Global ? mend_uncoalesced_access(subject)
                                                            : std::nullopt;
  const auto holds_it = [&](const CodeSite& each) {
    return advice::belongs_to(each, subject.code()[site.code_indices.front()]);
  };
  return mend && std::ranges::any_of(mend->sites, holds_it)
             ? *mend
             : with_ideal_addresses(subject, mendable_sites(subject, space));
}

/// The mend of the site's source line alone, if the whole fix reaches other lines too.
std::optional<Mend> mend_of_line(const TracedSite& site, const Mend& whole,
                                 const Subject& subject) {
  const auto is_elsewhere = [&site](const CodeSite& other) {
    return location_of(other) != location_of(site);
  };
  if (site.source_line == 0 || std::ranges::none_of(whole.sites, is_elsewhere)) {
    return std::nullopt;
  }
  std::vector<TracedSite> sites = mendable_sites(subject, site.worst.space);
  std::erase_if(sites, is_elsewhere);
  return with_ideal_addresses(subject, sites);
}

std::uint64_t in_whole_cycles(double cycles) {
  return static_cast<std::uint64_t>(std::llround(cycles));
}

std::string describe_amount(const advice::Saving& saving) {
  return saving.saved.value <= 0
             ? "nothing"
             : fmt::format("{} ({:.0f}%)", with_thousands(in_whole_cycles(saving.saved.value)),
                           saving.percent());
}

std::string describe_mended_kernel(const Mend& mend, const advice::Saving& saving) {
  return fmt::format(
      "Simulated: {} The kernel then takes {} cycles instead of {}: the fix saves {}.",
      mend.simulated, with_thousands(in_whole_cycles(saving.cycles - saving.saved.value)),
      with_thousands(in_whole_cycles(saving.cycles)), describe_amount(saving));
}

/// Simulates one launch of a trace with mends, each only once.
class Savings {
 public:
  Savings(const Trace& trace, std::size_t place, const Config& config,
          const TraceQuestion& question)
      : run_{.caches = question.caches,
             .kernels = std::vector{place},
             .threads = question.threads,
             .on_progress = question.on_progress},
        result_(simulate(trace, config, run_).at(0)),
        subject_{trace.file().open_kernel(place), result_, config.gpu()},
        rerun_(trace, place, result_, config, run_),
        baseline_(rerun_.needs_baseline() ? cycles_with(nullptr) : std::nullopt) {}

  const Subject& subject() const { return subject_; }

  /// Nothing if the mended kernel cannot run.
  std::optional<advice::Saving> of(const Mend& mend) {
    const auto [entry, is_new] =
        known_.try_emplace({mend.simulated, transformed(mend.sites, &CodeSite::pc)});
    std::optional<Figure>& mended = entry->second;
    mended = is_new ? cycles_with(&mend) : mended;
    return mended ? std::optional(rerun_.saving_of(mend, baseline_, *mended)) : std::nullopt;
  }

 private:
  std::optional<Figure> cycles_with(const Mend* mend) const {
    return rerun_.simulate(mend, run_.threads, run_.on_progress);
  }

  SimulationOptions run_;
  KernelResult result_;
  Subject subject_;
  advice::Rerun rerun_;
  std::optional<Figure> baseline_;
  std::map<std::pair<std::string, std::vector<std::uint32_t>>, std::optional<Figure>> known_;
};

std::string describe_line_alone(const TracedSite& site, const Mend& whole, Savings& savings) {
  const std::optional<Mend> mend = mend_of_line(site, whole, savings.subject());
  const std::optional<advice::Saving> saving = mend ? savings.of(*mend) : std::nullopt;
  return saving ? fmt::format(" It changes other lines too; mending this one alone saves {}.",
                              describe_amount(*saving))
                : "";
}

void add_savings(explain::TracedKernel& traced, const Trace& trace, const Config& config,
                 const TraceQuestion& question) {
  Savings savings(trace, traced.place, config, question);
  for (std::size_t place = 0; place < traced.sites.size(); ++place) {
    const TracedSite& site = traced.sites[place];
    TracedAccess& access = traced.explanation.accesses[place];
    if (!access.explanation || !is_mendable(site, savings.subject().hardware())) {
      continue;
    }
    const Mend mend = mend_for(site, savings.subject());
    if (const std::optional<advice::Saving> saving = savings.of(mend)) {
      traced.explanation.cycles = in_whole_cycles(saving->cycles);
      access.cycles_if_fixed = in_whole_cycles(saving->cycles - saving->saved.value);
      access.explanation->saving =
          describe_mended_kernel(mend, *saving) + describe_line_alone(site, mend, savings) +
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
