add_library(gpusim_fuzz_targets STATIC targets.cpp)
target_include_directories(gpusim_fuzz_targets PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gpusim_fuzz_targets PUBLIC gpusim_capture gpusim_emulate gpusim_calibrate
                      gpusim_explain)
gpusim_set_warnings(gpusim_fuzz_targets)

if(GPUSIM_FUZZ)
  add_executable(fuzzer fuzzer.cpp)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  # Most inputs are misspelt, and following each step of the search for a suggestion would take
  # most of the time. The sanitizers still watch it.
  set_source_files_properties(../src/base/suggest.cpp TARGET_DIRECTORY gpusim_base
                              PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=fuzzer-no-link")
else()
  # So that the compiler's warnings and the linters see it.
  add_library(fuzzer OBJECT fuzzer.cpp)
endif()
target_link_libraries(fuzzer PRIVATE gpusim_fuzz_targets)
gpusim_set_warnings(fuzzer)
