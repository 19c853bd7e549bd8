// Puts a framework's tensors in the place of the pools that its allocator cuts them from.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "trace/event.hpp"

namespace gpusim::capture {

/// The name of a journal's Allocate or Free that is about a tensor, not about the driver's memory.
constexpr std::string_view kTensor = "tensor";

/// Leaves out each allocation that holds a tensor, and each tensor that is live during none of the
/// events' work, and numbers the other tensors from 1. A managed pool stays in place of its
/// tensors, because its pages outlive them.
std::vector<Event> with_tensors_for_pools(std::span<const Event> events);

}  // namespace gpusim::capture
