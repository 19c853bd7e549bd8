#include "report/instruction_panel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>

#include "base/bits.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "explain/explanation.hpp"
#include "explain/survey.hpp"
#include "isa/system_header.hpp"
#include "render/figures.hpp"
#include "render/wording.hpp"
#include "report/instruction_figures.hpp"
#include "report/page_cells.hpp"
#include "sites/waste.hpp"
#include "trace/trace_file.hpp"

namespace gpusim {
namespace {

/// Past this, new patterns get no picture, so that the page stays quick to open.
constexpr std::size_t kMostPictureBytes = 24 << 20;

Json time_cell(const InstructionResult& instruction, const KernelResult& result) {
  const std::optional<Figure> percent = percent_of_warp_time(instruction, result);
  const auto in_tenths = [](double value) { return format_metric(MetricUnit::Percent, value); };
  return percent ? cell_of(instruction.metrics["warp_cycles"], with_range(*percent, in_tenths))
                 : cell_of(0, kUnknownTime);
}

Json waste_cell(const CodeSite& site) {
  const std::uint64_t excess = site.cost().excess();
  return cell_of(static_cast<double>(excess),
                 fmt::format("{} {}", with_thousands(excess), explain::units_of(site)));
}

/// In the order in which page/instructions.js reads them. Most instructions access no memory, so
/// what is empty at the end is left out.
Json costs_of(const InstructionResult& instruction, const KernelResult& result) {
  const Metrics& metrics = instruction.metrics;
  const std::optional<CodeSite> waste = waste_of(instruction);
  Json costs = Json::array(
      {time_cell(instruction, result), marked(figure_of(metrics, "instructions"), format_count),
       fmt::format("{:.3g}", metrics["lanes_per_instruction"]), sectors_per_request(instruction),
       conflict_degree(instruction), waste ? waste_cell(*waste) : Json(),
       waste ? describe_cost(*waste) : "", estimate_rows(metrics)});
  const auto is_empty = [](const Json& cost) {
    return cost.is_string() ? cost.get_ref<const std::string&>().empty() : cost.empty();
  };
  while (is_empty(costs.back())) {
    costs.erase(costs.size() - 1);
  }
  return costs;
}

}  // namespace

InstructionPanels::InstructionPanels(const HtmlSources& sources, const Config& config,
                                     PageStore& store)
    : sources_(sources),
      store_(store),
      lines_(sources.folders),
      gpu_(config.gpu()),
      hardware_(explain::hardware_of(config)) {}

Json InstructionPanels::panel_of(const KernelResult& result, std::size_t launch) {
  const auto line = [this](const InstructionResult& each) { return line_of(each); };
  const auto costs = [&result](const InstructionResult& each) { return costs_of(each, result); };
  return {{"listing", store_.add(transformed(result.instructions, line))},
          {"costs", store_.add(transformed(result.instructions, costs))},
          {"pictures", store_.add(pictures_of(result, launch))}};
}

/// Ends with the source file's path, if that was not found.
Json InstructionPanels::line_of(const InstructionResult& instruction) {
  const std::string& file = instruction.source_file;
  Json line =
      Json::array({format_pc(instruction.pc), printable(instruction.text), instruction.space,
                   source_of(instruction), lines_.line(file, instruction.source_line)});
  if (instruction.source_line != 0 && lines_.is_missing(file) && !is_system_header(file)) {
    line.push_back(*missing_files_.insert(printable(file)).first);
  }
  return line;
}

/// Each instruction's pictures, by its PC and space. The most wasteful comes first.
Json InstructionPanels::pictures_of(const KernelResult& result, std::size_t launch) {
  std::vector<std::uint32_t> accessing;
  for (const InstructionResult& each : result.instructions) {
    if (each.metrics["requests"] > 0) {
      accessing.push_back(each.pc);
    }
  }
  const auto ran = [&](const Instruction& each) {
    return std::ranges::binary_search(accessing, each.pc);
  };
  const KernelReader kernel = sources_.trace.file().open_kernel(sources_.kernels.at(launch));
  std::vector<explain::TracedSite> sites = find_sites(kernel, gpu_, ran, explain::Survey::Sample);
  std::ranges::stable_sort(sites, std::greater(), [](const explain::TracedSite& site) {
    return site.worst_cost.excess();
  });
  // Not a Json object, which would search all its members at each insertion.
  std::map<std::string, Json> pictures;
  for (const explain::TracedSite& site : sites) {
    const Instruction& instruction = kernel.code().instructions[site.code_indices.front()];
    pictures[fmt::format("{} {}", format_pc(instruction.pc), explain::name_of(instruction.space))]
        .push_back(picture_of(site.worst));
  }
  return Json::object_t(pictures.begin(), pictures.end());
}

/// Equal for accesses that differ only by a whole number of lines, and so look the same.
InstructionPanels::PictureKey InstructionPanels::key_of(explain::WarpAccess access) {
  const bool moves = access.space == Space::Global || access.space == Space::Texture;
  const Address start = moves ? access.lowest() / kLineBytes * kLineBytes : 0;
  for (const unsigned lane : SetBits(access.mask)) {
    access.addresses[lane] -= start;
  }
  return {access.space, access.kind, access.bypasses_l1, access.counts_lanes,
          access.bytes, access.mask, access.addresses};
}

/// Null once there is no room for more.
Json InstructionPanels::picture_of(const explain::WarpAccess& access) {
  const PictureKey key = key_of(access);
  if (const auto known = pictures_.find(key); known != pictures_.end()) {
    return known->second;
  }
  if (picture_bytes_ > kMostPictureBytes) {
    return nullptr;
  }
  Explanation explanation = explain_access(access, hardware_);
  explanation.advice = advise(access, hardware_);
  const std::string html = explain::explanation_as_article(explanation);
  picture_bytes_ += html.size();
  return pictures_[key] = store_.add(html);
}

}  // namespace gpusim
