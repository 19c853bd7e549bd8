#include <nlohmann/json.hpp>

#include "gpusim/sensitivity.hpp"
#include "scenario/output.hpp"

namespace gpusim {

std::string sensitivity_as_json(const Sensitivity& sensitivity) {
  Json document = what_if::header_of(sensitivity.scenario, sensitivity.warnings);
  document["baseline"] = what_if::json_of_totals(sensitivity.baseline);
  document["ranking"] = Json::array();
  document["not_tried"] = Json::array();
  for (const ResourceTrial& trial : sensitivity.trials) {
    Json json = {{"resource", trial.resource},
                 {"change", trial.change == ResourceTrial::Change::Doubled ? "doubled" : "ideal"},
                 {"description", trial.description}};
    if (trial.totals) {
      json["speedup"] = trial.speedup;
      json["set"] = trial.assignments;
      json.update(what_if::json_of_totals(*trial.totals));
    } else {
      json["reason"] = trial.reason;
    }
    document[trial.totals ? "ranking" : "not_tried"].push_back(json);
  }
  return dump(document, 2) + "\n";
}

}  // namespace gpusim
