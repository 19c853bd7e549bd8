gpusim_add_module(runtime USES emulate toolchain capture device EXCEPT client
                  LIBRARIES fmt::fmt zstd::libzstd_shared)

file(GLOB client CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/client/*.[ch]pp)
gpusim_embed_files(gpusim_runtime runtime/client_files.hpp runtime::client_files ${client}
                   ROOT ${CMAKE_CURRENT_SOURCE_DIR}/client)

# Nothing links this. It puts the client under the same warnings and lint as the rest, against the
# stand-in headers.
add_library(gpusim_client_check OBJECT client/client.cpp)
set_target_properties(gpusim_client_check PROPERTIES CXX_STANDARD 17 UNITY_BUILD OFF)
foreach(alias cuda.h cuda_runtime_api.h)
  file(CONFIGURE OUTPUT aliases/${alias} CONTENT "#include <cuda_runtime.h>\n")
endforeach()
target_include_directories(gpusim_client_check SYSTEM PRIVATE ../emulate/headers
                           ${CMAKE_CURRENT_BINARY_DIR}/aliases)
target_compile_definitions(gpusim_client_check PRIVATE GPUSIM_STAND_INS)
target_compile_options(gpusim_client_check PRIVATE -O0)
gpusim_set_warnings(gpusim_client_check)
