// What one instruction asks of the texture unit, in either instruction set.
#pragma once

#include <array>
#include <cstdint>

#include "isa/texture.hpp"

namespace gpusim {

/// The four channels of each lane's texel. Those of a surface are its bytes, four to a row.
using Texels = std::array<alu::Row, 4>;

struct TextureFetch {
  enum class Kind : std::uint8_t {
    Sample,
    SampleByGradients,
    Gather,
    Load,  ///< By a texel's index, as in tex1Dfetch. No address mode or filter applies.
    SurfaceLoad,
    SurfaceStore,
  };
  enum class Boundary : std::uint8_t { Trap, Clamp, Zero };

  /// What the assembler gives a fetch that names no level of detail.
  static constexpr float kBaseLevel = -32;

  Kind kind = Kind::Sample;
  TextureShape shape;
  LaneMask lanes = 0;
  alu::Row handles{};  ///< The low halves of texture or surface objects.
  /// Floats, or integers from Load on. The first of a surface's counts bytes. The largest of a
  /// cubemap's is 1 or -1.
  std::array<alu::Row, 3> coordinates{};
  alu::Row layers{};
  alu::Row levels{};  ///< Floats, or integers for Load.
  /// By coordinate, its derivatives along the screen's x and y.
  std::array<std::array<alu::Row, 2>, 2> gradients{};
  unsigned channel = 0;       ///< To gather.
  bool wants_floats = false;  ///< Decides for a texture that does not.

  unsigned bytes = 0;  ///< Of each lane's access to a surface.
  Boundary boundary = Boundary::Trap;
  Texels stored{};

  bool is_surface() const { return kind >= Kind::SurfaceLoad; }
};

}  // namespace gpusim
