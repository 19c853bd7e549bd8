#include <nlohmann/json.hpp>

#include "base/bits.hpp"
#include "base/text.hpp"
#include "config/document.hpp"
#include "render/json.hpp"
#include "report/access_report.hpp"

namespace gpusim {
namespace {

using explain::Explanation;

/// "sectors" or "wavefronts".
std::string key_of(Space space) {
  return std::string(explain::unit_of(space)) + "s";
}

Json json_of(const explain::Cost& cost, Space space) {
  return {{key_of(space), cost.taken}, {"ideal_" + key_of(space), cost.ideal}};
}

Json json_of(const explain::Advice& advice, Space space) {
  return {{"kind", advice.kind},         {"text", advice.text},
          {"code", advice.code},         {"offset", advice.question.offset},
          {key_of(space), advice.taken}, {"block_" + key_of(space), advice.block_taken}};
}

Json lanes_of(const explain::WarpAccess& access) {
  Json lanes = Json::array();
  for (const unsigned lane : SetBits(access.mask)) {
    lanes.push_back({{"lane", lane}, {"address", access.addresses[lane]}});
  }
  return lanes;
}

Json json_of(const Explanation& explanation) {
  const explain::WarpAccess& access = explanation.access;
  const explain::Hardware& gpu = explanation.hardware;
  Json json = {{"space", explain::name_of(access.space)},
               {"access", explain::name_of(access.kind)},
               {"bytes", access.bytes}};
  json.update(json_of(explanation.cost, access.space));
  if (explain::moves_sectors(access.space)) {
    const Footprint moved = access.footprint(access.coalescing(gpu));
    json["lines"] = access.footprint(Coalescing::Sectors).lines.size();
    json["transactions"] = moved.lines.size();
    json["tag_wavefronts"] = tag_wavefronts(moved);
  }
  if (explanation.block_cost) {
    json["block"] = json_of(*explanation.block_cost, access.space);
  }
  json["verdict"] = explanation.verdict;
  json["reasons"] = explanation.reasons;
  json["advice"] = Json::array();
  for (const explain::Advice& advice : explanation.advice) {
    json["advice"].push_back(json_of(advice, access.space));
  }
  json["gpu"] = {
      {"name", gpu.name}, {"banks", gpu.banks.count}, {"shared_bytes", gpu.shared_bytes}};
  json["lanes"] = lanes_of(access);
  return json;
}

Json json_of(const explain::TracedAccess& access) {
  const explain::Site& site = access.site;
  Json json = {{"pcs", access.pcs},
               {"opcode", access.opcode},
               {"source", access.source},
               {"space", explain::name_of(site.worst.space)},
               {"requests", site.requests}};
  json.update(json_of(site.total, site.worst.space));
  json["cycles_if_fixed"] = access.cycles_if_fixed ? Json(*access.cycles_if_fixed) : Json();
  json["worst"] = access.explanation ? json_of(*access.explanation) : Json();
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
  return document(json_of(explanation), config);
}

std::string explanation_as_json(const explain::TraceExplanation& explanation,
                                const Config& config) {
  Json answer = {{"kernel", demangle(explanation.kernel.name)},
                 {"number", explanation.kernel.number},
                 {"cycles", explanation.cycles ? Json(*explanation.cycles) : Json()}};
  for (const explain::TracedAccess& access : explanation.accesses) {
    answer["accesses"].push_back(json_of(access));
  }
  return document(answer, config);
}

}  // namespace gpusim
