#include "calibrate/probe_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "validate/csv_records.hpp"

namespace gpusim {
namespace {

using Parameters = decltype(ProbeRows::Row::parameters);

Parameters parse_parameters(std::string_view text) {
  Parameters parameters;
  for (const std::string_view word : split_words(text)) {
    const std::size_t equals = std::min(word.find('='), word.size());
    parameters.emplace(word.substr(0, equals), word.substr(std::min(equals + 1, word.size())));
  }
  return parameters;
}

/// Empty cells at the end, which spreadsheets add, are dropped.
std::vector<std::string> cells_of(CsvRecords& records) {
  std::vector<std::string> cells = records.record(',');
  while (!cells.empty() && cells.back().empty()) {
    cells.pop_back();
  }
  return cells;
}

ProbeRows::Row parse_row(const std::vector<std::string>& cells, const CsvRecords& records) {
  if (cells.size() != split(ProbeRows::kHeader, ',').size()) {
    records.fail(
        fmt::format("{} is not of the form {}", quote(records.text()), ProbeRows::kHeader));
  }
  const std::optional<double> value = parse_floating(cells[2]);
  if (!value) {
    records.fail(fmt::format("the value {} is not a number", quote(cells[2])));
  }
  constexpr int kVersion = 1;  // Also that of a file with no such row.
  if (cells[0] == "version" && *value > kVersion) {
    records.fail(fmt::format(
        "the rows have version {}, but this gpusim reads version {}; get a newer gpusim", *value,
        kVersion));
  }
  return {cells[0], parse_parameters(cells[1]), *value};
}

}  // namespace

MissingRow::MissingRow(std::string_view probe, std::string_view parameters)
    : InputError(fmt::format("there is no row {}{}{}", probe, parameters.empty() ? "" : " ",
                             parameters)) {}

ProbeRows::ProbeRows(const std::filesystem::path& path) {
  CsvRecords records(path);
  bool has_header = false;
  while (records.next_line()) {
    const std::vector<std::string> cells =
        trim(records.text()).starts_with('#') ? std::vector<std::string>() : cells_of(records);
    if (cells.empty()) {
      continue;
    }
    if (to_lower(join(cells, ",")) == kHeader) {
      has_header = true;
    } else if (!has_header) {
      records.fail(fmt::format("the probes' rows start with {}, not with {}", quote(kHeader),
                               quote(records.text())));
    } else {
      rows_.push_back(parse_row(cells, records));
    }
  }
  // A probe that had no sample prints "nan".
  std::erase_if(rows_, [](const Row& row) { return !std::isfinite(row.value); });
}

bool ProbeRows::has(std::string_view probe) const {
  return std::ranges::count(rows_, probe, &Row::probe) > 0;
}

std::vector<ProbeRows::Row> ProbeRows::all(std::string_view probe,
                                           std::string_view parameters) const {
  const Parameters wanted = parse_parameters(parameters);
  std::vector<Row> chosen;
  for (const Row& row : rows_) {
    if (row.probe == probe &&
        std::includes(row.parameters.begin(), row.parameters.end(), wanted.begin(), wanted.end())) {
      chosen.push_back(row);
    }
  }
  if (chosen.empty()) {
    throw MissingRow(probe, parameters);
  }
  return chosen;
}

std::map<double, double> ProbeRows::series(std::string_view probe, std::string_view parameters,
                                           std::string_view varied) const {
  std::map<double, double> values;
  for (const Row& row : all(probe, parameters)) {
    const auto found = row.parameters.find(varied);
    const auto number =
        found == row.parameters.end() ? std::nullopt : parse_unsigned(found->second);
    if (!number) {
      throw MissingRow(probe, fmt::format("{}=NUMBER", varied));
    }
    values.emplace(*number, row.value);
  }
  return values;
}

}  // namespace gpusim
