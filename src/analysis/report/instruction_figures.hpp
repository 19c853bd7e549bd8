// What the screen and the HTML report both say of an instruction.
#pragma once

#include <optional>
#include <string>

#include "render/estimates.hpp"

namespace gpusim {

/// Its share of all the warps' cycles; nothing if that is unknown.
std::optional<Figure> percent_of_warp_time(const InstructionResult& instruction,
                                           const KernelResult& kernel);
/// "20.0 (16.0)": the sectors of a request, and the fewest possible. Empty if it moves none.
std::string sectors_per_request(const InstructionResult& instruction);
/// "2-way" or "none". Empty if it takes no wavefronts.
std::string conflict_degree(const InstructionResult& instruction);

}  // namespace gpusim
