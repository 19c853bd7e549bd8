#pragma once

#include <ostream>

#include "gpusim/trace.hpp"

// What `gpusim info` says about a trace. Both functions read the whole trace, so they find damage.
namespace gpusim {

/// A long program is summed up by kernel name, unless `every_launch` is set.
void describe_trace(const Trace& trace, bool every_launch, std::ostream& out);
void describe_trace_as_json(const Trace& trace, std::ostream& out);

}  // namespace gpusim
