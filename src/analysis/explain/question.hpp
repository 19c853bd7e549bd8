#pragma once

#include <string_view>

#include "gpusim/explain.hpp"

namespace gpusim::explain {

unsigned warp_count(const AccessQuestion& question);
/// The question's own, or the smallest that holds its block.
Dim3 grid_of(const AccessQuestion& question);
/// Throws InputError if no kernel could make such an access.
void check_question(const AccessQuestion& question);

/// "32,8" or "32x8". Dimensions that are left out are `least`, and none may be below it.
/// `what` names the text in an InputError.
Dim3 parse_shape(std::string_view text, std::string_view what, std::uint32_t least);

}  // namespace gpusim::explain
