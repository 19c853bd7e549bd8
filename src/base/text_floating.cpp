// Apart from text.cpp, which the playground compiles: Emscripten's from_chars takes only integers.
#include <charconv>

#include "base/text.hpp"

namespace gpusim {

std::optional<double> parse_floating(std::string_view text) {
  double value = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && stop == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace gpusim
