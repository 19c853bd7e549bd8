#pragma once

#include "render/json.hpp"

namespace gpusim {

/// The memory system from the warps down to DRAM, as page/hierarchy.js draws it. Each part has a
/// name, facts, and the traffic and the use of the link that leads to it.
Json memory_diagram_of(const KernelResult& result);

}  // namespace gpusim
