#pragma once

#include <cstdint>

#include "isa/instruction.hpp"

namespace gpusim {

/// Is equal for code that runs alike. It leaves out source lines and the text of instructions,
/// which differ between the repeats of a kernel in a text trace.
std::uint64_t hash_of_code(KernelCode code);

}  // namespace gpusim
