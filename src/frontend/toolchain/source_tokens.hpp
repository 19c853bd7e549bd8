// Splits C++ into words and signs, well enough to find calls and declarations in it.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace gpusim::toolchain {

struct SourceToken {
  std::string_view text;  ///< A name, a number, a literal, "::", "->" or one other character.
  std::uint32_t line = 0;

  bool is_name() const;
  bool operator==(std::string_view other) const { return text == other; }
};

/// Without comments and the preprocessor's directives. It accepts any text.
std::vector<SourceToken> tokens_of(std::string_view source);

/// Whether the code has a "<<<".
bool launches_kernels(std::string_view source);

}  // namespace gpusim::toolchain
