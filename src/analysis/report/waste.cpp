#include "report/waste.hpp"

#include <fmt/core.h>

#include <array>
#include <map>
#include <tuple>

#include "base/text.hpp"
#include "render/figures.hpp"
#include "render/wording.hpp"

namespace gpusim {
namespace {

/// Waste is mentioned from this share of the space's sectors or wavefronts on.
constexpr double kLeastPercent = 10;

struct WasteKind {
  std::string_view space;
  std::string_view unit;
  std::string_view ideal;
  std::string_view cause;
};

constexpr std::array<WasteKind, 3> kWasteKinds = {{
    {"shared", "wavefronts", "ideal_wavefronts", "bank conflicts"},
    {"global", "sectors", "ideal_sectors", "scattered or misaligned lanes"},
    {"constant", "wavefronts", "ideal_wavefronts", "lanes that read different addresses"},
}};

/// The copies that unrolling makes of one access in the source, added up.
struct Site {
  const InstructionResult* first = nullptr;
  double requests = 0;
  double taken = 0;
  double ideal = 0;

  double excess() const { return taken - ideal; }
};

std::string describe_worst_site(const KernelResult& result, const WasteKind& kind) {
  std::map<std::tuple<std::string_view, std::uint32_t, std::string>, Site> sites;
  double total = 0;
  for (const InstructionResult& instruction : result.instructions) {
    if (instruction.space != kind.space) {
      continue;
    }
    const Metrics& metrics = instruction.metrics;
    total += metrics[kind.unit];
    if (metrics[kind.unit] > metrics[kind.ideal]) {
      const std::uint32_t place =
          instruction.source_line != 0 ? instruction.source_line : instruction.pc;
      Site& site = sites[{instruction.source_file, place, opcode_of(instruction)}];
      site.first = site.first != nullptr ? site.first : &instruction;
      site.requests += metrics["requests"];
      site.taken += metrics[kind.unit];
      site.ideal += metrics[kind.ideal];
    }
  }
  Site worst;
  double all_excess = 0;
  for (const auto& [place, site] : sites) {
    worst = site.excess() > worst.excess() ? site : worst;
    all_excess += site.excess();
  }
  if (worst.first == nullptr || 100 * all_excess < kLeastPercent * total) {
    return "";
  }
  const std::string source = source_of(*worst.first);
  return fmt::format(
      "{} of {} {}, by {}. Worst: {} at {} takes {:.3g} {} a request where {:.3g} would do.",
      format_percent(100 * all_excess / total), kind.space, kind.unit, kind.cause,
      opcode_of(*worst.first), source.empty() ? format_pc(worst.first->pc) : source,
      worst.taken / worst.requests, kind.unit, worst.ideal / worst.requests);
}

}  // namespace

std::vector<std::string> describe_waste(const KernelResult& result) {
  std::vector<std::string> sentences;
  for (const WasteKind& kind : kWasteKinds) {
    if (std::string sentence = describe_worst_site(result, kind); !sentence.empty()) {
      sentences.push_back(std::move(sentence));
    }
  }
  return sentences;
}

}  // namespace gpusim
