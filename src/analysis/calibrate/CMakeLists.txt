gpusim_add_module(calibrate USES validate LIBRARIES fmt::fmt)

# The probes are compiled on the machine with the GPU, for that GPU.
set(probes ${PROJECT_SOURCE_DIR}/kernels/probes)
file(GLOB probe_sources CONFIGURE_DEPENDS ${probes}/*.cu* ${probes}/hopper/*.cu*
     ${probes}/support/*.cu*)
gpusim_embed_files(gpusim_calibrate calibrate/probe_program.hpp probe_sources ${probe_sources}
                   ROOT ${probes})
