#include "gpusim/terminal.hpp"

#include <algorithm>
#include <cmath>

#include "render/layout.hpp"

namespace gpusim {
namespace {

std::string repeat(std::string_view piece, std::size_t count) {
  std::string text;
  for (std::size_t done = 0; done < count; ++done) {
    text += piece;
  }
  return text;
}

std::string with_escape(std::string_view code, std::string_view text) {
  return std::string("\x1b[").append(code).append("m").append(text).append("\x1b[0m");
}

}  // namespace

std::string Style::strong(std::string_view text) const {
  return colour ? with_escape("1", text) : std::string(text);
}

std::string Style::alarm(std::string_view text) const {
  return colour ? with_escape("1;31", text) : std::string(text);
}

std::string Style::bar(double percent, std::size_t width) const {
  const double share = std::clamp(percent / 100, 0.0, 1.0);
  const auto filled = static_cast<std::size_t>(std::round(share * static_cast<double>(width)));
  return repeat(unicode ? "█" : "#", filled) + repeat(unicode ? "·" : ".", width - filled);
}

std::string Style::heading(std::string_view title) const {
  return heading(title, kScreenWidth);
}

std::string Style::heading(std::string_view title, std::size_t width) const {
  constexpr std::size_t kLead = 2;
  const std::string_view rule = unicode ? "━" : "=";
  const std::string fitted = " " + fit(title, width - 2 * (kLead + 1)) + " ";
  return repeat(rule, kLead) + strong(fitted) + repeat(rule, width - kLead - width_of(fitted)) +
         "\n";
}

}  // namespace gpusim
