// Other tools' tables of addresses, which have no heading.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "trace/import/table_rows.hpp"

namespace gpusim {

struct TableDialect {
  /// As --columns would give them.
  std::string_view columns;
  std::string_view note;
};

/// The tool that wrote a file with these first rows, if they leave no doubt.
std::optional<TableDialect> dialect_of(std::span<const std::string_view> rows);

/// A reader for a value of --columns, with the separator that suits the first of `rows`.
TableRows rows_with_columns(std::string_view columns, std::span<const std::string_view> rows);

/// The end of a message about rows that have no heading: each usual --columns that fits them all.
std::string columns_advice(std::span<const std::string_view> rows);

}  // namespace gpusim
