#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace gpusim {

/// No line of a report for the terminal is wider.
constexpr std::size_t kScreenWidth = 100;

/// What a terminal can show beyond plain text. A report says the same without it.
struct Style {
  bool colour = false;
  bool unicode = false;

  std::string strong(std::string_view text) const;
  std::string alarm(std::string_view text) const;
  /// `width` columns, filled in proportion.
  std::string bar(double percent, std::size_t width) const;
  /// A line across the screen, with the title in it.
  std::string heading(std::string_view title, std::size_t width = kScreenWidth) const;
};

/// How much a report for the terminal shows.
struct TerminalOptions {
  Style style;
  std::size_t rows = 6;      ///< Of each ranked list: resources, stalls, instructions, allocations.
  bool each_kernel = false;  ///< A screen for every launch, however many there are.
};

}  // namespace gpusim
