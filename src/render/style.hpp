#pragma once

#include <string>
#include <string_view>

namespace gpusim {

/// What a terminal can show beyond plain text. A report says the same without it.
struct Style {
  bool colour = false;
  bool unicode = false;

  std::string strong(std::string_view text) const;
  std::string alarm(std::string_view text) const;
  /// `width` columns, filled in proportion.
  std::string bar(double percent, std::size_t width) const;
  /// A line across the screen, with the title in it.
  std::string heading(std::string_view title) const;
  std::string heading(std::string_view title, std::size_t width) const;
};

}  // namespace gpusim
