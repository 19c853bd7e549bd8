#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace gpusim {

/// The M, N and K of a wgmma.
struct ProductSides {
  std::uint64_t m = 0;
  std::uint64_t n = 0;
  std::uint64_t k = 0;

  static constexpr std::string_view kRule = "a wgmma's M is 64 and its N a multiple of 8 up to 256";
  bool obeys_rule() const { return m == 64 && n > 0 && n <= 256 && n % 8 == 0; }
};

/// Reads "m64n128k16" or "64x128x16", in lower case.
inline std::optional<ProductSides> parse_product_sides(std::string_view word) {
  const std::string crossed = word.starts_with('m')
                                  ? replace_all(replace_all(word.substr(1), "n", "x"), "k", "x")
                                  : std::string(word);
  const std::vector<std::string_view> sides = split(crossed, 'x');
  if (sides.size() != 3) {
    return std::nullopt;
  }
  const auto m = parse_unsigned(sides[0]);
  const auto n = parse_unsigned(sides[1]);
  const auto k = parse_unsigned(sides[2]);
  return m && n && k ? std::optional(ProductSides{*m, *n, *k}) : std::nullopt;
}

}  // namespace gpusim
