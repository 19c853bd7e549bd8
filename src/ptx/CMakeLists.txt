gpusim_add_module(ptx
  SOURCES tracer.cpp types.cpp
          read/control_flow.cpp read/decoder.cpp read/layout.cpp read/linker.cpp read/module.cpp
          read/operands.cpp read/scopes.cpp read/tokens.cpp
          execute/access.cpp execute/atomic.cpp execute/bitwise.cpp execute/collective.cpp
          execute/comparison.cpp execute/context.cpp execute/floating.cpp execute/grid.cpp
          execute/integer.cpp execute/math_functions.cpp execute/matrix.cpp execute/memory.cpp
          execute/move.cpp execute/runtime.cpp execute/semantics.cpp execute/texture.cpp
          execute/warp.cpp
          lower/allocation.cpp lower/facts.cpp lower/fusion.cpp lower/lowering.cpp lower/machine.cpp
          lower/recipes.cpp lower/scheduling.cpp lower/selection.cpp lower/simplify.cpp
          lower/widening.cpp
          launch/arrays.cpp launch/compiler.cpp launch/dumps.cpp launch/inputs.cpp
          launch/recorder.cpp launch/signature.cpp launch/values.cpp
  USES support trace
  LIBRARIES fmt::fmt)

# A kernel's results must not depend on whether the host can fuse a multiplication and an addition.
target_compile_options(gpusim_ptx PRIVATE -ffp-contract=off)

file(GLOB headers CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/headers/*.h)
gpusim_embed_files(gpusim_ptx ptx/launch/headers.hpp cuda_header_files ${headers})
