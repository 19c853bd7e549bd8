// Bank conflicts are mended at every instruction that has them, as padding an array mends all of
// its accesses. Lanes of an atomic that meet at one word are left to mend_shared_atomics().
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "advice/accesses.hpp"
#include "base/text.hpp"
#include "explain/explanation.hpp"
#include "explain/remedy.hpp"
#include "sites/waste.hpp"

namespace gpusim::advice {
namespace {

using explain::WarpAccess;

/// The wavefronts that an access would not take if its words were in the best banks.
std::uint64_t conflicts_of(const WarpAccess& access, const explain::Hardware& hardware) {
  WarpAccess spread = access;
  spread.addresses = explain::spread_over_banks(access, hardware);
  const std::uint64_t taken = access.cost(hardware).taken;
  return taken - std::min(taken, spread.cost(hardware).taken);
}

/// The sampled executions of the site's instructions that have conflicts, the worst first.
std::vector<WarpAccess> conflicts_at(const CodeSite& site, const std::vector<AccessSurvey>& surveys,
                                     const Subject& subject) {
  const explain::Hardware hardware = subject.hardware();
  std::vector<WarpAccess> found;
  for (const AccessSurvey& survey : surveys) {
    if (belongs_to(site, subject.code()[survey.place])) {
      std::ranges::copy_if(survey.samples, std::back_inserter(found), [&](const WarpAccess& each) {
        return conflicts_of(each, hardware) > 0;
      });
    }
  }
  std::ranges::stable_sort(found, std::greater(), [&](const WarpAccess& each) {
    return std::pair(conflicts_of(each, hardware), count_bits(each.mask));
  });
  return found;
}

/// From the first active lane to the second.
Address first_gap(const WarpAccess& access) {
  const LaneMask others = access.mask & (access.mask - 1);
  return others == 0
             ? 0
             : access.addresses[lowest_bit(others)] - access.addresses[lowest_bit(access.mask)];
}

/// For lanes that run down a column of a two-dimensional array: the least padding of its rows that
/// leaves no conflict.
std::optional<std::string> pad_rows(const WarpAccess& access, const explain::Hardware& hardware) {
  constexpr unsigned kLeastRowBytes = 64;
  constexpr unsigned kMostSpare = 8;
  const Address row = first_gap(access);
  if (row < kLeastRowBytes || row > hardware.shared_bytes) {
    return std::nullopt;
  }
  const unsigned unit = std::max(access.bytes, kWordBytes);
  for (unsigned spare = unit; spare <= kMostSpare * unit; spare += unit) {
    WarpAccess padded = access;
    for (const unsigned lane : SetBits(access.mask)) {
      padded.addresses[lane] += (access.addresses[lane] - access.lowest()) / row * spare;
    }
    if (conflicts_of(padded, hardware) == 0) {
      return fmt::format("Pad each row of the shared array from {} to {} bytes{}", row, row + spare,
                         unit == kWordBytes ? fmt::format(", as in float tile[ROWS][{} + {}]",
                                                          row / unit, spare / unit)
                                            : "");
    }
  }
  return std::nullopt;
}

/// The index as one of explain's remedies has it, if that leaves no conflict.
std::optional<std::string> new_index(const std::vector<Advice>& remedies, std::string_view kind,
                                     std::uint64_t ideal) {
  const auto found = std::ranges::find(remedies, kind, &Advice::kind);
  return found != remedies.end() && found->taken <= ideal ? std::optional(found->question.code)
                                                          : std::nullopt;
}

std::string remedy_for_conflicts(const std::vector<WarpAccess>& samples,
                                 const explain::Hardware& hardware) {
  const WarpAccess& access = samples.front();
  const bool has_one_pattern = std::ranges::all_of(
      samples, [&](const WarpAccess& each) { return first_gap(each) == first_gap(access); });
  if (!has_one_pattern && !access.stride()) {
    return "The indices follow no pattern, so keep a copy of the shared array for each lane, as in "
           "table[index][lane]. Each lane then stays in a bank of its own.";
  }
  const std::vector<Advice> remedies = explain::advise(access, hardware);
  const std::uint64_t ideal = access.cost(hardware).taken - conflicts_of(access, hardware);
  const std::optional<std::string> swizzled = new_index(remedies, "swizzle", ideal);
  const std::optional<std::string> padded = new_index(remedies, "padding", ideal);
  const std::string element = fmt::format("{}-byte element i", access.bytes);
  if (const auto rows = has_one_pattern ? pad_rows(access, hardware) : std::nullopt) {
    return swizzled ? fmt::format("{}. Or swizzle it, which takes no more memory: keep {} at {}.",
                                  *rows, element, *swizzled)
                    : *rows + ".";
  }
  if (padded || swizzled) {
    return fmt::format(
        "Have neighbouring lanes take neighbouring elements, or {} the shared array: keep {} at "
        "{}.",
        padded ? "pad" : "swizzle", element, padded ? *padded : *swizzled);
  }
  return fmt::format(
      "Swizzle the shared array instead of padding it, or give the lanes other elements, so that "
      "each {} consecutive lanes fall in different banks.",
      lanes_per_group(access.lanes(), access.bytes, access.kind, hardware.banks.rule));
}

/// Remembers the last pattern of one instruction, which most of its executions repeat.
struct SpreadPattern {
  std::uint32_t shape = LaneAddresses::kNoShape;
  LaneMask mask = 0;
  LaneArray addresses{};
};

void write_without_conflicts(TraceWriter& trace, const Subject& subject) {
  std::set<std::uint32_t> pcs;
  for (const InstructionResult& each : subject.result.instructions) {
    if (each.metrics["conflict_degree"] > 1) {
      pcs.insert(each.pc);
    }
  }
  std::map<std::uint32_t, SpreadPattern> patterns;
  const explain::Hardware hardware = subject.hardware();
  const auto rewrite = [&](KernelWriter& writer, WarpId warp, const Step& step) {
    const Instruction& instruction = subject.code()[step.first];
    const std::optional<unsigned> set = set_in(Space::Shared, instruction);
    if (!set || !pcs.contains(instruction.pc)) {
      append_step(writer, warp, step);
      return;
    }
    const LaneAddresses& lanes = step.address_sets[*set];
    SpreadPattern& pattern = patterns[step.first];
    if (lanes.shape == LaneAddresses::kNoShape || lanes.shape != pattern.shape ||
        lanes.mask != pattern.mask) {
      pattern = {
          lanes.shape, lanes.mask,
          explain::spread_over_banks(access_of(instruction, Space::Shared, lanes), hardware)};
    }
    append_with_addresses(writer, warp, step, *set, pattern.addresses);
  };
  rewrite_steps(trace, subject.kernel, subject.info(), rewrite);
}

}  // namespace

std::optional<Mend> mend_bank_conflicts(const Subject& subject) {
  constexpr double kCyclesPerReplay = 2;
  Waste waste = waste_in(subject.result, "shared");
  const double promise = kCyclesPerReplay * subject.per_busy_sm(static_cast<double>(waste.excess));
  if (promise < subject.least_cycles) {
    return std::nullopt;
  }
  const std::vector<AccessSurvey> surveys = survey_accesses(subject.kernel, Space::Shared);
  std::erase_if(waste.sites,
                [&](const CodeSite& site) { return conflicts_at(site, surveys, subject).empty(); });
  if (waste.sites.empty()) {
    return std::nullopt;
  }
  const CodeSite& site = waste.sites.front();
  const bool reads_again = site.sectors.excess() > 0;
  return Mend{
      .cause = Cause::BankConflicts,
      .place = subject.place_of(site),
      .sites = waste.sites,
      .finding = fmt::format("{} {}{}.{}", site.opcode, describe_cost(site),
                             reads_again ? ", and so reads its source more than once" : "",
                             list_other_sites(waste.sites)),
      .change = remedy_for_conflicts(conflicts_at(site, surveys, subject), subject.hardware()),
      .simulated = "Every shared access is free of bank conflicts.",
      .promise = promise,
      .write = [&subject](TraceWriter& trace) { write_without_conflicts(trace, subject); }};
}

}  // namespace gpusim::advice
