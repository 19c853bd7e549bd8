#include "explain/traced.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "explain/explanation.hpp"
#include "explain/layouts.hpp"
#include "gpusim/error.hpp"
#include "gpusim/selection.hpp"
#include "render/wording.hpp"
#include "sites/sites.hpp"
#include "trace/missing_arguments.hpp"

namespace gpusim::explain {
namespace {

/// Disassemblers print a PC in hexadecimal with no "0x" but with leading zeros; JSON has decimal.
std::uint64_t parse_pc(std::string_view text) {
  const std::optional<std::uint64_t> plain =
      text.starts_with('0') ? std::nullopt : parse_unsigned(text);
  const std::optional<std::uint64_t> pc = plain ? plain : parse_hex(text);
  if (!pc) {
    throw InputError("--pc takes a number such as 0x270, not " + quote(text));
  }
  return *pc;
}

InstructionFilter filter_for(const TraceQuestion& question, const KernelCode& code) {
  if (question.pc && question.line) {
    throw InputError("give a PC or a line, not both");
  }
  if (question.pc) {
    return [pc = parse_pc(*question.pc)](const Instruction& each) { return each.pc == pc; };
  }
  if (!question.line) {
    return [](const Instruction&) { return true; };
  }
  const std::size_t colon = question.line->rfind(':');
  const std::string file = colon == std::string::npos ? "" : question.line->substr(0, colon);
  const std::uint64_t line = parse_unsigned(question.line->substr(colon + 1)).value_or(0);
  if (line == 0) {
    throw InputError("--line takes LINE or FILE:LINE, not " + quote(*question.line));
  }
  return [file, line, &code](const Instruction& each) {
    return each.source_line == line &&
           (file.empty() || ("/" + file_of(each, code)).ends_with("/" + file));
  };
}

[[noreturn]] void refuse(const Trace& trace, std::size_t first_kernel,
                         const TraceQuestion& question) {
  constexpr std::size_t kMostListed = 12;
  if (!question.pc && !question.line) {
    throw InputError("the trace has no memory access with addresses");
  }
  const KernelReader kernel = trace.file().open_kernel(first_kernel);
  std::vector<std::string> places;
  for (const Instruction& each : kernel.code().instructions) {
    const std::string place = question.pc
                                  ? fmt::format("{:#06x}", each.pc)
                                  : source_of(file_of(each, kernel.code()), each.source_line);
    if (has_lane_addresses(each) && !place.empty() && std::ranges::count(places, place) == 0 &&
        places.size() <= kMostListed) {
      places.push_back(places.size() < kMostListed ? place : "...");
    }
  }
  throw InputError(
      fmt::format("no memory access with recorded addresses runs at {}; kernel {} has {}",
                  quote(question.pc ? *question.pc : *question.line), kernel.info().number,
                  places.empty() ? (question.pc ? "none" : "none with a source line")
                                 : "them at " + join(places, ", ")));
}

Explanation explain_site(const TracedSite& site, const TracedAccess& access, const KernelCode& code,
                         const Hardware& hardware) {
  const Instruction& first = code.instructions[site.code_indices.front()];
  Explanation result = explain_access(site.worst, hardware);
  result.code = {fmt::format("{:#06x}  {}", first.pc,
                             first.text.empty() ? site.opcode : printable(first.text))};
  if (!access.source.empty()) {
    const std::size_t others = access.pcs.size() - 1;
    result.code.push_back(
        access.source +
        (others > 0 ? ", with " + count_of(others, "more instruction") + " like it" : ""));
  }
  result.reasons.push_back(fmt::format(
      "This is the worst of {}, by warp {} of block {}. In all they take {}, and {} at best.",
      count_of(site.requests, "request"), site.worst_warp.warp, site.worst_warp.block,
      count_of(site.cost().taken, result.unit), with_thousands(site.cost().ideal)));
  if (first.address_sets == 2 && site.address_set == 0) {
    result.reasons.emplace_back("Conflicts in this copy's destination make it read sectors again.");
  }
  result.advice = advise(site.worst, hardware);
  return result;
}

/// Explains the accesses that were asked for, or else the first, and only lists the others.
TraceExplanation explain_sites(const KernelReader& kernel, const std::vector<TracedSite>& sites,
                               const Config& config, const TraceQuestion& question) {
  const Hardware hardware = hardware_of(config);
  TraceExplanation result{kernel.info()};
  for (const TracedSite& site : sites) {
    TracedAccess& access = result.accesses.emplace_back(TracedAccess{site});
    access.source = source_of(site.source_file, site.source_line);
    access.pcs = transformed(site.code_indices, [&](std::uint32_t place) {
      return kernel.code().instructions[place].pc;
    });
    if (question.pc || question.line || result.accesses.size() == 1) {
      access.explanation = explain_site(site, access, kernel.code(), hardware);
    }
  }
  return result;
}

}  // namespace

TracedKernel find_accesses(const Trace& trace, const Config& config,
                           const TraceQuestion& question) {
  const std::vector<std::size_t> chosen = select_kernels(trace.kernels(), question.kernels);
  for (const std::size_t index : chosen) {
    const KernelReader kernel = trace.file().open_kernel(index);
    std::vector<TracedSite> sites = sum_by_site(
        find_sites(kernel, config.gpu(), filter_for(question, kernel.code()), Survey::Whole));
    if (!sites.empty()) {
      // The most wasteful first, and otherwise in the order of the code.
      std::ranges::sort(sites, {}, [](const TracedSite& site) {
        return std::tuple(-static_cast<std::int64_t>(site.cost().excess()),
                          site.code_indices.front(), site.address_set);
      });
      TraceExplanation result = explain_sites(kernel, sites, config, question);
      result.kernels_chosen = chosen.size();
      return {index, std::move(result), std::move(sites)};
    }
  }
  refuse(trace, chosen.at(0), question);
}

Hardware hardware_of(const Config& config) {
  Hardware hardware = hardware_of(config.gpu());
  hardware.name = printable(config.name());
  hardware.status = config.status();
  return hardware;
}

}  // namespace gpusim::explain

namespace gpusim {

Explanation explain_code(const AccessQuestion& question, const Config& config) {
  return explain::explain_question(question, explain::hardware_of(config));
}

LayoutExplanation explain_tile(const TileQuestion& question, const Config& config) {
  return explain::lay_out_tile(question, explain::hardware_of(config));
}

}  // namespace gpusim
