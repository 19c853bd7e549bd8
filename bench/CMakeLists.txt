add_executable(benchmark accel_sim.cpp benchmark.cpp cost.cpp reading.cpp scaling.cpp speed.cpp)
target_link_libraries(benchmark PRIVATE gpusim_device gpusim_test_support Boost::program_options
                                        fmt::fmt)
gpusim_set_warnings(benchmark)
