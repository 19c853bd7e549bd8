#pragma once

#include <cstdint>

/// What stands in for things that a trace does not say.
namespace gpusim {

constexpr std::uint32_t kAssumedRegisters = 32;
/// Made-up PCs lie as far apart as real ones do from sm_70 on.
constexpr std::uint32_t kAssumedPcStep = 16;

}  // namespace gpusim
