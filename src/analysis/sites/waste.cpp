#include "sites/waste.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "render/figures.hpp"
#include "sites/sites.hpp"

namespace gpusim {
namespace {

/// Waste is mentioned from this share of the space's sectors or wavefronts on.
constexpr double kLeastPercent = 10;

struct WasteKind {
  std::string_view space;
  std::string_view unit;
  std::string_view cause;
};

constexpr std::array<WasteKind, 3> kWasteKinds = {{
    {"shared", "wavefronts", "bank conflicts"},
    {"global", "sectors", "scattered or misaligned lanes"},
    {"constant", "wavefronts", "lanes that read different addresses"},
}};

/// Only cp.async reads global memory and takes wavefronts.
bool copies_to_shared(const InstructionResult& instruction) {
  return instruction.space == "global" && instruction.metrics["wavefronts"] > 0;
}

}  // namespace

std::optional<CodeSite> waste_of(const InstructionResult& instruction) {
  CodeSite site = site_of(instruction);
  if (copies_to_shared(instruction) && site.wavefronts.excess() > 0) {
    site.space = "shared";
  }
  return site.cost().taken > site.cost().ideal ? std::optional(std::move(site)) : std::nullopt;
}

Waste waste_in(const KernelResult& result, std::string_view space) {
  Waste waste;
  std::vector<CodeSite> wasteful;
  for (const InstructionResult& instruction : result.instructions) {
    if (instruction.space != space && !(space == "shared" && copies_to_shared(instruction))) {
      continue;
    }
    CodeSite site = site_of(instruction);
    site.space = space;
    waste.taken += site.cost().taken;
    if (const std::optional<CodeSite> blamed = waste_of(instruction);
        blamed && blamed->space == space) {
      waste.excess += site.cost().excess();
      wasteful.push_back(std::move(site));
    }
  }
  waste.sites = sum_by_site(wasteful);
  std::ranges::stable_sort(waste.sites, std::greater(),
                           [](const CodeSite& site) { return site.cost().excess(); });
  return waste;
}

std::string describe_cost(const CodeSite& site) {
  const bool counts_sectors = &site.cost() == &site.sectors;
  const bool is_destination = !counts_sectors && site.sectors.taken > 0;
  return fmt::format(
      "takes {:.3g} {} a request{} where {:.3g} would do", per_request(site.cost().taken, site),
      counts_sectors ? "sectors" : "wavefronts", is_destination ? " at its destination," : "",
      per_request(site.cost().ideal, site));
}

std::vector<std::string> describe_waste(const KernelResult& result) {
  std::vector<std::string> sentences;
  for (const WasteKind& kind : kWasteKinds) {
    if (const Waste waste = waste_in(result, kind.space); waste.percent() >= kLeastPercent) {
      const CodeSite& worst = waste.sites.front();
      sentences.push_back(fmt::format(
          "{} of {} {}, by {}. Worst: {} at {} {}.", format_percent(waste.percent()), kind.space,
          kind.unit, kind.cause, worst.opcode, location_of(worst), describe_cost(worst)));
    }
  }
  return sentences;
}

}  // namespace gpusim
