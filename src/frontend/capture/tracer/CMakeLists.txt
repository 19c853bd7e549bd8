# The library that `gpusim capture` injects into a CUDA program. It needs only the CUDA toolkit,
# and builds alone: cmake -S src/frontend/capture/tracer -B build/tracer && cmake --build build/tracer
cmake_minimum_required(VERSION 3.25)
project(gpusim_tracer LANGUAGES CXX)

find_package(CUDAToolkit 12.3 QUIET)
find_package(Threads REQUIRED)
set(sanitizer_hints ${GPUSIM_SANITIZER_DIR} $ENV{GPUSIM_SANITIZER_DIR}
                    ${CUDAToolkit_BIN_DIR}/../compute-sanitizer
                    ${CUDAToolkit_LIBRARY_ROOT}/compute-sanitizer)
find_path(SANITIZER_INCLUDE_DIR sanitizer.h HINTS ${sanitizer_hints} PATH_SUFFIXES include)
find_library(SANITIZER_LIBRARY sanitizer-public HINTS ${sanitizer_hints})
if(NOT CUDAToolkit_FOUND OR NOT SANITIZER_INCLUDE_DIR OR NOT SANITIZER_LIBRARY)
  set(severity STATUS)
  if(PROJECT_IS_TOP_LEVEL)
    set(severity FATAL_ERROR)
  endif()
  message(${severity} "The tracer needs CUDA 12.3 or later with its Compute Sanitizer API, and is "
          "not built. GPUSIM_SANITIZER_DIR can name the folder of libsanitizer-public.so.")
  return()
endif()

set(architectures 75 80 86 89 90)
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
  list(APPEND architectures 100 120)
endif()
set(GPUSIM_TRACER_ARCHITECTURES ${architectures} CACHE STRING "The GPUs that the tracer runs on")

set(patches ${CMAKE_CURRENT_BINARY_DIR}/patches.fatbin)
list(TRANSFORM GPUSIM_TRACER_ARCHITECTURES REPLACE "^(.+)$" "-gencode=arch=compute_\\1,code=sm_\\1"
     OUTPUT_VARIABLE architecture_flags)
add_custom_command(
  OUTPUT ${patches}
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --fatbin --compile-as-tools-patch -std=c++17
          --expt-relaxed-constexpr ${architecture_flags} -I${SANITIZER_INCLUDE_DIR}
          ${CMAKE_CURRENT_SOURCE_DIR}/patches.cu -o ${patches}
  DEPENDS patches.cu ../record_format.hpp
  VERBATIM)
set_source_files_properties(modules.cpp PROPERTIES
  OBJECT_DEPENDS ${patches} COMPILE_DEFINITIONS "GPUSIM_PATCHES_FILE=\"${patches}\"")

add_library(gpusim_tracer MODULE
  ../request.cpp event_ring.cpp graphs.cpp host_events.cpp injection.cpp journal.cpp launches.cpp
  modules.cpp pieces.cpp plans.cpp priorities.cpp stream_captures.cpp textures.cpp)
target_compile_features(gpusim_tracer PRIVATE cxx_std_20)
target_compile_options(gpusim_tracer PRIVATE -O2 -Wall -Wextra)
target_sources(gpusim_tracer PRIVATE imports.cpp torch_tensors.cpp)
target_include_directories(gpusim_tracer SYSTEM PRIVATE
  ${SANITIZER_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(gpusim_tracer PRIVATE ${SANITIZER_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})
# The program may bring a C++ library of its own, older than ours, so keep ours private.
target_link_options(gpusim_tracer PRIVATE -static-libstdc++ -static-libgcc
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# Where the Sanitizer library that it was built with exists, prefer it to any in LD_LIBRARY_PATH.
target_link_options(gpusim_tracer PRIVATE LINKER:--disable-new-dtags)
set_target_properties(gpusim_tracer PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON UNITY_BUILD OFF)
install(TARGETS gpusim_tracer LIBRARY DESTINATION lib/gpusim)
