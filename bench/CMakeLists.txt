add_executable(benchmark accel_sim.cpp benchmark.cpp builds.cpp cost.cpp executing.cpp reading.cpp
                         sampling.cpp scaling.cpp speed.cpp whole_program.cpp)
target_link_libraries(benchmark PRIVATE gpusim_device gpusim_emulate gpusim_test_support
                                        Boost::program_options fmt::fmt)
target_compile_definitions(benchmark
                           PRIVATE GPUSIM_EXECUTED_KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/executing.cu"
                                   GPUSIM_VECTOR_ADD="${PROJECT_SOURCE_DIR}/examples/vector_add.cu"
                                   GPUSIM_EXECUTABLE="$<TARGET_FILE:gpusim>")
add_dependencies(benchmark gpusim)
gpusim_set_warnings(benchmark)
