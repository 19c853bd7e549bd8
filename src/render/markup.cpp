#include "render/markup.hpp"

#include <fmt/core.h>

namespace gpusim {

std::string escape_markup(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    const bool special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    safe += special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return safe;
}

}  // namespace gpusim
