#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gpusim/terminal.hpp"

namespace gpusim {

constexpr std::size_t kLabelWidth = 12;

/// Columns taken by printable UTF-8 text.
std::size_t width_of(std::string_view text);
/// The text, ending in "..." if it had to be cut to fit.
std::string fit(std::string_view text, std::size_t width);
/// The text and enough spaces to fill the width.
std::string pad(std::string_view text, std::size_t width);
/// Lines that fit the screen. The first starts with `lead`; the others are indented as far.
std::string wrap(std::string_view lead, std::string_view text, std::size_t width = kScreenWidth);
/// A label in the left margin, and its text wrapped beside it.
std::string labelled(std::string_view label, std::string_view text,
                     std::size_t width = kScreenWidth);

/// Columns that are as wide as their cells need.
class Table {
 public:
  enum class Align : std::uint8_t {
    Left,
    Right,
    Shrink,  ///< Left, and cut short if the table would not fit the screen.
  };
  struct Column {
    std::string heading;
    Align align = Align::Right;
  };

  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

  /// A printable cell for each column; those left out are empty.
  void add_row(std::vector<std::string> cells);
  bool empty() const { return rows_.empty(); }
  /// Leaves out the columns that have no cell, and the line of headings if there are none. The
  /// first line is in bold, if the style has colour.
  std::string render(const Style& style = {}, std::size_t width = kScreenWidth) const;

 private:
  std::vector<std::size_t> widths(std::size_t available) const;
  std::string render_row(const std::vector<std::string>& cells,
                         const std::vector<std::size_t>& widths) const;

  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace gpusim
