#pragma once

#include <cstdint>

namespace gpusim {

/// Of SASS, since Volta.
constexpr std::uint32_t kInstructionBytes = 16;
constexpr std::uint32_t kConstantBankBytes = 65536;

}  // namespace gpusim
