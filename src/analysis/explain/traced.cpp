#include "explain/traced.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "explain/remedy.hpp"
#include "gpusim/error.hpp"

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

std::string file_of(const Instruction& instruction, const KernelCode& code) {
  const bool known = instruction.source_file < code.source_files.size();
  return known ? code.source_files[instruction.source_file] : "";
}

std::string source_of(const Instruction& instruction, const KernelCode& code) {
  const std::string path = file_of(instruction, code);
  const std::string file = printable(path.substr(path.find_last_of("/\\") + 1));
  const std::string line = std::to_string(instruction.source_line);
  return instruction.source_line == 0 ? "" : file + (file.empty() ? "line " : ":") + line;
}

InstructionFilter filter_for(const TraceQuestion& question, const KernelCode& code) {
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

[[noreturn]] void refuse(const Trace& trace, const TraceQuestion& question) {
  constexpr std::size_t kMostListed = 12;
  if (!question.pc && !question.line) {
    throw InputError("the trace has no memory access with addresses");
  }
  const KernelReader kernel = trace.file().open_kernel(question.kernels.at(0));
  std::vector<std::string> places;
  for (const Instruction& each : kernel.code().instructions) {
    const std::string place =
        question.pc ? fmt::format("{:#06x}", each.pc) : source_of(each, kernel.code());
    if (each.address_sets > 0 && !place.empty() && std::ranges::count(places, place) == 0 &&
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

TracedAccess describe(const Site& site, const KernelCode& code) {
  const Instruction& first = code.instructions[site.instructions.front()];
  TracedAccess access{
      .site = site, .opcode = printable(first.opcode), .source = source_of(first, code)};
  for (const std::uint32_t place : site.instructions) {
    access.pcs.push_back(code.instructions[place].pc);
  }
  return access;
}

Explanation explain_site(const TracedAccess& access, const KernelCode& code,
                         const Hardware& hardware) {
  const Site& site = access.site;
  const Instruction& first = code.instructions[site.instructions.front()];
  Explanation result = explain_access(site.worst, hardware);
  result.code = {fmt::format("{:#06x}  {}", first.pc,
                             first.text.empty() ? access.opcode : printable(first.text))};
  if (!access.source.empty()) {
    const std::size_t others = access.pcs.size() - 1;
    result.code.push_back(
        access.source +
        (others > 0 ? ", with " + count_of(others, "more instruction") + " like it" : ""));
  }
  result.reasons.push_back(fmt::format(
      "This is the worst of {}, by warp {} of block {}. In all they take {}, and {} at best.",
      count_of(site.requests, "request"), site.worst_warp.warp, site.worst_warp.block,
      count_of(site.total.taken, unit_of(site.worst.space)), with_thousands(site.total.ideal)));
  if (first.address_sets == 2 && site.address_set == 0) {
    result.reasons.emplace_back("Conflicts in this copy's destination make it read sectors again.");
  }
  result.advice = advise(site.worst, hardware);
  return result;
}

std::uint64_t cycles_of(const Trace& trace, std::size_t kernel, const Config& config,
                        SimulationOptions options) {
  options.kernels = {kernel};
  return static_cast<std::uint64_t>(simulate(trace, config, options).at(0).metrics["cycles"]);
}

std::string describe_saving(std::uint64_t cycles, std::uint64_t if_fixed) {
  const std::string outcome =
      fmt::format("Simulated with ideal addresses here, the kernel takes {} cycles instead of {}: ",
                  with_thousands(if_fixed), with_thousands(cycles));
  if (if_fixed >= cycles) {
    return outcome + "mending this alone saves nothing.";
  }
  return outcome +
         fmt::format("mending this saves {} ({:.0f}%).", with_thousands(cycles - if_fixed),
                     100.0 * static_cast<double>(cycles - if_fixed) / static_cast<double>(cycles));
}

}  // namespace

Hardware hardware_of(const Config& config) {
  Hardware hardware = hardware_of(config.gpu());
  hardware.name = printable(config.name());
  hardware.validated = config.preset_validated();
  return hardware;
}

TraceExplanation explain_trace(const Trace& trace, const Config& config,
                               const TraceQuestion& question) {
  const Hardware hardware = hardware_of(config);
  for (const std::size_t index : question.kernels) {
    const KernelReader kernel = trace.file().open_kernel(index);
    const KernelCode& code = kernel.code();
    std::vector<Site> sites = merge_by_line(
        find_sites(kernel, config.gpu(), filter_for(question, code), Survey::Whole), code);
    if (sites.empty()) {
      continue;
    }
    std::ranges::stable_sort(sites, std::greater(),
                             [](const Site& site) { return site.total.excess(); });
    TraceExplanation result{kernel.info()};
    for (const Site& site : sites) {
      TracedAccess& access = result.accesses.emplace_back(describe(site, code));
      if (!question.pc && !question.line && result.accesses.size() > 1) {
        continue;
      }
      access.explanation = explain_site(access, code, hardware);
      if (question.simulates && site.total.excess() > 0 &&
          addresses_can_mend(site.worst, hardware)) {
        if (!result.cycles) {
          result.cycles = cycles_of(trace, index, config, question.simulation);
        }
        access.cycles_if_fixed =
            cycles_of(without_waste(kernel, site, hardware), 0, config, question.simulation);
        access.explanation->saving = describe_saving(*result.cycles, *access.cycles_if_fixed);
      }
    }
    return result;
  }
  refuse(trace, question);
}

}  // namespace gpusim::explain
