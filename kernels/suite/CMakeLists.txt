# The validation suite. It needs only the CUDA toolkit: cmake -S kernels/suite -B build/suite
cmake_minimum_required(VERSION 3.25)

set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "The GPUs to build for, such as 90")
set(CMAKE_BUILD_TYPE Release CACHE STRING "The kernels are measured optimised")
project(gpusim_suite LANGUAGES CXX CUDA)

find_package(CUDAToolkit 12.5 REQUIRED)

set(families application atomic cache matrix pattern read_only reduce register scan sparse stencil
             stream table transpose)
list(TRANSFORM families REPLACE ".+" "cases/\\0.cu" OUTPUT_VARIABLE case_files)

add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;-lineinfo>")
include_directories(.)

# These use instructions that no other architecture has.
add_library(hopper OBJECT cases/hopper/cluster.cu cases/hopper/tma.cu cases/hopper/wgmma.cu)
set_target_properties(hopper PROPERTIES CUDA_ARCHITECTURES 90a-real)

add_executable(suite harness/main.cpp ${case_files})
target_compile_features(suite PRIVATE cxx_std_20)
target_link_libraries(suite PRIVATE hopper CUDA::cudart_static ${CMAKE_DL_LIBS})
