#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/bits.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "config/document.hpp"
#include "explain/explanation.hpp"
#include "render/json.hpp"

namespace gpusim {
namespace {

/// `unit` is "sectors" or "wavefronts".
Json json_of(const AccessCost& cost, const std::string& unit) {
  return {{unit, cost.taken}, {"ideal_" + unit, cost.ideal}};
}

Json json_of(const Explanation& explanation, const explain::Hardware& gpu) {
  const AccessPattern& access = explanation.access;
  const std::string unit = explanation.unit + "s";
  Json json = {{"space", access.space}, {"access", access.kind}, {"bytes", access.bytes}};
  json.update(json_of(explanation.cost, unit));
  if (explain::counts_sectors(explanation)) {
    json["lines"] = explanation.lines;
    json["transactions"] = explanation.transactions;
    json["tag_wavefronts"] = explanation.tag_wavefronts;
  }
  if (explanation.block_cost) {
    json["block"] = json_of(*explanation.block_cost, unit);
  }
  json["verdict"] = explanation.verdict;
  json["reasons"] = explanation.reasons;
  json["advice"] = transformed(explanation.advice, [&unit](const Advice& advice) {
    return Json{{"kind", advice.kind},
                {"text", advice.text},
                {"code", advice.code},
                {"offset", advice.question.offset},
                {"swizzle", advice.question.swizzle},
                {unit, advice.taken},
                {"block_" + unit, advice.block_taken}};
  });
  json["gpu"] = {{"name", gpu.name},
                 {"banks", gpu.banks.count},
                 {"shared_bytes", gpu.shared_bytes},
                 {"has_tma", gpu.has_tma}};
  json["lanes"] = Json::array();
  for (const unsigned lane : SetBits(access.mask)) {
    json["lanes"].push_back({{"lane", lane}, {"address", access.addresses[lane]}});
  }
  return json;
}

Json json_of(const TracedAccess& access, const explain::Hardware& gpu) {
  const CodeSite& site = access.site;
  Json json = {{"pcs", access.pcs},
               {"opcode", site.opcode},
               {"source", access.source},
               {"space", site.space},
               {"requests", site.requests}};
  json.update(json_of(site.cost(), explain::units_of(site)));
  json["cycles_if_fixed"] = access.cycles_if_fixed ? Json(*access.cycles_if_fixed) : Json();
  json["worst"] = access.explanation ? json_of(*access.explanation, gpu) : Json();
  return json;
}

/// The answer comes before the long list of the config's keys.
std::string document(const Json& answer, const Config& config) {
  const Json header = result_header(config);
  Json whole = {{"schema", kResultSchema}, {"preset_status", header["preset_status"]}};
  whole.update(answer);
  whole["config"] = header["config"];
  return dump(whole, 2) + "\n";
}

}  // namespace

std::string explanation_as_json(const Explanation& explanation, const Config& config) {
  return document(json_of(explanation, explain::hardware_of(config)), config);
}

std::string explanation_as_json(const TraceExplanation& explanation, const Config& config) {
  Json answer = {{"kernel", demangle(explanation.kernel.name)},
                 {"number", explanation.kernel.number},
                 {"cycles", explanation.cycles ? Json(*explanation.cycles) : Json()}};
  const explain::Hardware hardware = explain::hardware_of(config);
  for (const TracedAccess& access : explanation.accesses) {
    answer["accesses"].push_back(json_of(access, hardware));
  }
  return document(answer, config);
}

std::string explanation_as_json(const LayoutExplanation& layout, const Config& config) {
  const auto row_json = [](const LayoutPicture::Row& row) {
    return Json{{"row", row.label}, {"cells", transformed(row.cells, &LayoutPicture::Cell::text)}};
  };
  const auto descriptor_json = [](const LayoutExplanation::Descriptor& each) {
    return Json{{"first_k", each.first_k},
                {"start", each.start},
                {"descriptor", fmt::format("{:#018x}", each.bits)}};
  };
  return document({{"title", layout.title},
                   {"verdict", layout.verdict},
                   {"reasons", layout.facts},
                   {"columns", layout.picture.column_labels},
                   {"rows", transformed(layout.picture.rows, row_json)},
                   {"descriptors", transformed(layout.descriptors, descriptor_json)}},
                  config);
}

}  // namespace gpusim
