#pragma once

#include <cstdint>

#include "base/enum_array.hpp"

namespace gpusim {

/// What some work asks of the GPU, as far as that is known without timing. Work with the same
/// demands is expected to take the same time.
enum class Demand : std::uint8_t {
  Instructions,
  PipeCycles,
  TensorCycles,
  Blocks,  ///< Of the grid, with those that have no instruction.
  Lines,
  Sectors,
  WrittenSectors,
  Wavefronts,  ///< Of shared memory and the constant cache, and the updates of atomics.
  // These depend on what ran before, and are the shadow cache's estimates, in sectors.
  Footprint,  ///< Those that the launch touches for the first time.
  Misses,
  WriteBacks,
};
template <>
inline constexpr auto kLastValue<Demand> = Demand::WriteBacks;

using Demands = EnumArray<Demand, double>;

constexpr bool depends_on_cache(Demand demand) {
  return demand >= Demand::Footprint;
}

inline Demands& operator+=(Demands& sum, const Demands& more) {
  for (std::size_t index = 0; index < sum.values.size(); ++index) {
    sum.values[index] += more.values[index];
  }
  return sum;
}

}  // namespace gpusim
