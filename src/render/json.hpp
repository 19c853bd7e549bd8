#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "gpusim/config.hpp"
#include "gpusim/program.hpp"
#include "gpusim/results.hpp"

// The parts that all JSON outputs share.
namespace gpusim {

using Json = nlohmann::ordered_json;

/// The members that a result starts with: "schema", "preset_status", "config" and "config_sources".
Json result_header(const Config& config);
/// What identifies a launch, and its shape.
Json json_of(const KernelInfo& kernel);
/// Each metric by its key.
Json json_of(const Metrics& metrics);
Json json_of(const std::vector<Note>& notes);
/// The program's totals and notes, without its steps.
Json json_of(const ProgramResult& program);
Json number_or_null(const std::optional<double>& number);
/// An integer if the unit's values are whole. NaN, an unknown value, is null here and in dump().
Json metric_value(MetricUnit unit, double value);
/// Bytes that are not UTF-8, as a damaged name may hold, become U+FFFD. No indent gives one line.
std::string dump(const Json& json, int indent = -1);

}  // namespace gpusim
