# A project of its own, since it is built on the machine with the GPU and needs only the toolkit.
cmake_minimum_required(VERSION 3.24)

set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "The GPUs to compile for: 90 or later")
set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build")
project(gpusim_programs LANGUAGES CUDA)

add_library(common STATIC
  ../probes/support/gpu.cu
  ../probes/support/report.cu
  common/streams.cu
  common/timing.cu)
target_compile_features(common PUBLIC cuda_std_17)
target_include_directories(common PUBLIC . ../probes)

add_executable(programs
  suite/array.cu
  suite/layer.cu
  suite/main.cu
  suite/programs.cu
  suite/runner.cu
  suite/serial.cu
  suite/solver.cu
  suite/streaming.cu)
target_compile_options(programs PRIVATE -lineinfo)
target_include_directories(programs PRIVATE ../suite)
target_link_libraries(programs PRIVATE common)

add_executable(program-probe
  probe/chains.cu
  probe/concurrency.cu
  probe/copy_overlap.cu
  probe/gaps.cu
  probe/main.cu
  probe/placement.cu
  probe/residency.cu
  probe/spans.cu)
target_link_libraries(program-probe PRIVATE common)
