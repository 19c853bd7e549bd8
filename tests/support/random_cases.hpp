// Seeded random kernels and GPUs, as odd as the config allows.
#pragma once

#include <cstdint>

#include "gpusim/config.hpp"
#include "gpusim/trace.hpp"

namespace gpusim {
class TraceWriter;
}

namespace gpusim::test {

/// Two small kernels that use every kind of instruction, and the allocations that they touch.
Trace random_trace(std::uint32_t seed);

/// Such kernels in several streams and in graphs, with priorities, programmatic launches, events,
/// copies and memsets.
Trace random_program(std::uint32_t seed);
void add_random_program(std::uint32_t seed, TraceWriter& trace);

/// A small GPU that passes the config's checks. An even seed keeps the built-in policies; an odd
/// one draws from all that there are, and may make levels perfect.
Config random_config(std::uint32_t seed);

/// The same, but any key at all may have any value that the checks allow, the extremes above all.
Config wild_config(std::uint32_t seed);

}  // namespace gpusim::test
