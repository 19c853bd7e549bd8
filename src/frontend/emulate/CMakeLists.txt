gpusim_add_module(emulate USES trace LIBRARIES fmt::fmt)

# A kernel's results must not depend on whether the host can fuse a multiplication and an addition.
target_compile_options(gpusim_emulate PRIVATE -ffp-contract=off)

file(GLOB headers CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/headers/*.h)
gpusim_embed_files(gpusim_emulate emulate/launch/headers.hpp cuda_header_files ${headers})
