#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "base/embedded_file.hpp"

namespace gpusim {

/// The preset that gives every key a value, and that a file extends unless it names another.
constexpr std::string_view kBasePreset = "h100";

/// Whether a preset is one of those that docs/validation.md checks against the hardware.
constexpr bool is_validated(std::string_view preset) {
  constexpr std::array<std::string_view, 2> kValidated = {"h100", "h200"};
  return std::ranges::find(kValidated, preset) != kValidated.end();
}

/// The files of configs/, built into the library.
std::span<const EmbeddedFile> preset_files();

}  // namespace gpusim
