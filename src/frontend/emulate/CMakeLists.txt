gpusim_add_module(emulate USES executor trace LIBRARIES fmt::fmt)

# As in src/isa: lane arithmetic is also compiled here.
target_compile_options(gpusim_emulate PRIVATE -ffp-contract=off)

file(GLOB headers CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/headers/*.h)
gpusim_embed_files(gpusim_emulate emulate/launch/stand_ins.hpp ptx::cuda_header_files ${headers})
set(folder ${CMAKE_CURRENT_SOURCE_DIR}/headers/fallback)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${folder}/*.h)
gpusim_embed_files(gpusim_emulate emulate/launch/stand_ins.hpp ptx::fallback_header_files
                   ${headers} ROOT ${folder})
