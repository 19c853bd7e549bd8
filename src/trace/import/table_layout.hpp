#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/import/bare_fields.hpp"

namespace gpusim {

enum class Column : std::uint8_t {
  MainAddress,
  WriteAddress,
  Operation,
  IsWrite,
  Bytes,
  Space,
  Pc,
  Block,
  BlockY,
  BlockZ,
  Thread,
  ThreadY,
  ThreadZ,
  BlockWidth,
  BlockHeight,
  GlobalThread,
  Warp,
  Lane,
  Kernel,
  Stride,
  Mask,
};

/// Where the columns of a table of addresses are, and how they are spelt.
struct TableLayout {
  /// Any run of spaces, commas, semicolons, colons, bars and equals signs.
  static constexpr char kAnySeparator = '\0';

  struct Format {
    std::size_t place = 0;
    Base base = Base::Unstated;
  };

  /// From a line that names the columns.
  static TableLayout of_heading(std::string_view line);
  /// From a value of --columns. Throws InputError.
  static TableLayout of_option(std::string_view columns);

  const std::optional<Format>& operator[](Column column) const {
    return formats[static_cast<std::size_t>(column)];
  }
  std::optional<Format>& operator[](Column column) {
    return formats[static_cast<std::size_t>(column)];
  }

  /// None if a quote is left open.
  std::vector<std::string> cells_of(std::string_view line) const;
  /// Whether a row may have so many cells.
  bool allows(std::size_t cells) const;
  /// A value of --columns for it, with "@" in place of the address's base.
  std::string as_option() const;

  char separator = kAnySeparator;
  std::size_t width = 0;
  bool has_more_cells = false;
  std::array<std::optional<Format>, static_cast<std::size_t>(Column::Mask) + 1> formats;
  /// The file's own words for operations, in lower case, and ours for each.
  std::map<std::string, std::string> operation_codes;
  /// The headings that mean nothing to us, quoted.
  std::vector<std::string> unused;
};

/// The first comma, semicolon or tab of a line, or else a space.
char separator_of(std::string_view line);

}  // namespace gpusim
