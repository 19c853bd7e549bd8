gpusim_add_module(toolchain USES emulate LIBRARIES fmt::fmt)
target_compile_definitions(gpusim_toolchain PRIVATE GPUSIM_VERSION="${PROJECT_VERSION}")

# The time goes into the compilers that this module runs, so more optimisation would only slow the build.
target_compile_options(gpusim_toolchain PRIVATE $<$<CONFIG:Release>:-O1>)
