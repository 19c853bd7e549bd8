// Follows the priorities of streams from the parameters of the program's calls.
#pragma once

#include <sanitizer.h>

#include <string_view>

namespace gpusim::capture::tracer {

/// The driver clamps a priority to the GPU's range. That is the one which the program has asked
/// for, or else an H100's.
int clamped_priority(int priority);
/// For a call that has succeeded. `name` has no "_ptsz".
void follow_priorities(std::string_view name, const Sanitizer_CallbackData& call);

}  // namespace gpusim::capture::tracer
