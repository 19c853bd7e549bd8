set(subcommands
  calibrate.cpp capture.cpp compare.cpp config.cpp convert.cpp explain.cpp flags.cpp info.cpp
  metrics.cpp run.cpp sensitivity.cpp store.cpp sweep.cpp trace.cpp validate.cpp)

gpusim_add_module(cli
  EXCEPT main.cpp
  USES calibrate capture compare emulate info report runtime scenario sensitivity sweep validate
  LIBRARIES Boost::program_options fmt::fmt spdlog::spdlog)

# The subcommands' files are alike by design, down to their local names.
set_source_files_properties(${subcommands} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# spdlog may bring a copy of fmt of its own, which cannot share a file with ours.
set_source_files_properties(log.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(gpusim main.cpp)
target_compile_definitions(gpusim PRIVATE GPUSIM_VERSION="${PROJECT_VERSION}")
gpusim_link(gpusim gpusim_cli fmt::fmt)
gpusim_set_warnings(gpusim)
set_target_properties(gpusim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(TARGET gpusim_tracer)
  add_dependencies(gpusim gpusim_tracer)
endif()
if(GPUSIM_STATIC)
  target_link_options(gpusim PRIVATE -static)
endif()
