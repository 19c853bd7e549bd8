# Debian 12 has Catch2 2 and Ubuntu 24.04 has Catch2 3; "support/catch.hpp" hides the difference.
find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)

add_library(gpusim_test_main STATIC support/main.cpp)
target_include_directories(gpusim_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gpusim_test_main PUBLIC Catch2::Catch2)
target_compile_definitions(gpusim_test_main PUBLIC GPUSIM_CATCH_VERSION=${Catch2_VERSION_MAJOR})
gpusim_set_warnings(gpusim_test_main)

add_custom_target(unit_tests)

# Makes the executable test_<name>, which runs in the project's root.
# PROGRAM is for tests that run gpusim itself, through "support/run_gpusim.hpp".
function(gpusim_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 TESTS "PROGRAM" "" "SOURCES;USES;LIBRARIES")
  add_executable(test_${name} ${TESTS_SOURCES})
  list(TRANSFORM TESTS_USES PREPEND gpusim_)
  target_link_libraries(test_${name} PRIVATE gpusim_test_main ${TESTS_USES} ${TESTS_LIBRARIES})
  # The work is in the libraries; optimising the assertions would only slow the build.
  target_compile_options(test_${name} PRIVATE -O0)
  gpusim_set_warnings(test_${name})
  if(TESTS_PROGRAM)
    add_dependencies(test_${name} gpusim)
    target_compile_definitions(test_${name} PRIVATE GPUSIM_FOLDER="$<TARGET_FILE_DIR:gpusim>")
  endif()
  add_test(NAME ${name} COMMAND test_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS unit)
  add_dependencies(unit_tests test_${name})
endfunction()

target_compile_options(gpusim_test_main PRIVATE -O0)

add_library(gpusim_kernel_builder STATIC support/kernel_builder.cpp)
target_include_directories(gpusim_kernel_builder PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gpusim_kernel_builder PUBLIC gpusim_trace)
gpusim_set_warnings(gpusim_kernel_builder)

gpusim_add_tests(parts
  SOURCES parts/access_test.cpp parts/dram_test.cpp parts/inbox_test.cpp
          parts/l2_test.cpp parts/older_rules_test.cpp
          parts/sm_test.cpp
  USES engine kernel_builder)
gpusim_add_tests(policies
  SOURCES model/policies_test.cpp parts/dram_policies_test.cpp parts/l2_policies_test.cpp
          parts/sm_policies_test.cpp
  USES engine kernel_builder)
gpusim_add_tests(model SOURCES model/invariants_test.cpp model/random_cases.cpp
  USES engine kernel_builder)
gpusim_add_tests(capture PROGRAM USES capture LIBRARIES fmt::fmt
  SOURCES capture/command_test.cpp capture/conversion_test.cpp capture/order_test.cpp
          capture/parts_test.cpp trace/listing.cpp)
gpusim_add_tests(hardware SOURCES model/hardware_test.cpp USES engine kernel_builder)
gpusim_add_tests(program PROGRAM SOURCES program/command_test.cpp program/program_test.cpp
  USES engine LIBRARIES nlohmann_json::nlohmann_json)
gpusim_add_tests(config SOURCES config/config_test.cpp USES config)
gpusim_add_tests(explain PROGRAM SOURCES explain/explain_test.cpp USES report)
gpusim_add_tests(report SOURCES report/report_test.cpp USES report)
gpusim_add_tests(study SOURCES study/nsight_csv_test.cpp study/validation_test.cpp USES study)
gpusim_add_tests(what_if PROGRAM SOURCES what_if/compare_test.cpp what_if/sensitivity_test.cpp
  USES what_if LIBRARIES nlohmann_json::nlohmann_json)
gpusim_add_tests(calibration PROGRAM SOURCES study/calibration_test.cpp USES study)
gpusim_add_tests(trace_commands PROGRAM SOURCES trace/commands_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json)
gpusim_add_tests(trace
  SOURCES trace/accel_sim_test.cpp trace/bare_test.cpp trace/builder_test.cpp trace/listing.cpp
          trace/names_test.cpp trace/native_test.cpp trace/nvbit_test.cpp trace/opcodes_test.cpp
          trace/text_test.cpp
  USES trace
  LIBRARIES LibLZMA::LibLZMA rapidcheck)
gpusim_add_tests(cli PROGRAM SOURCES cli/run_test.cpp USES report
                 LIBRARIES nlohmann_json::nlohmann_json)
gpusim_add_tests(ptx PROGRAM SOURCES ptx/command_test.cpp ptx/instruction_test.cpp USES ptx
                 LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
gpusim_add_tests(pitfalls PROGRAM
  SOURCES model/random_cases.cpp pitfalls/configs_test.cpp pitfalls/names_test.cpp
          pitfalls/outputs_test.cpp pitfalls/sizes_test.cpp pitfalls/traces_test.cpp
  USES engine kernel_builder
  LIBRARIES LibLZMA::LibLZMA nlohmann_json::nlohmann_json)
gpusim_add_tests(fuzz_inputs SOURCES fuzz/replay_test.cpp USES fuzz_targets)
add_test(NAME installation COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installation_test.sh
         ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER} "${CMAKE_CXX_FLAGS}")
add_test(NAME reference_docs COMMAND ${CMAKE_COMMAND} -DGPUSIM=$<TARGET_FILE:gpusim> -DCHECK=ON
         -P ${PROJECT_SOURCE_DIR}/cmake/ReferenceDocs.cmake)

find_package(Python3 3.11 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME recording COMMAND Python3::Interpreter -B tests/scripts/recording_test.py
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_test(NAME validation_page COMMAND Python3::Interpreter -B
           tests/scripts/validation_page_test.py $<TARGET_FILE:gpusim>
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_test(NAME ptx_suite COMMAND Python3::Interpreter -B tests/ptx/suite_test.py
           --gpusim $<TARGET_FILE:gpusim> matrix read_only reduce
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_test(NAME check_docs COMMAND Python3::Interpreter -B tests/scripts/check_docs_test.py
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_test(NAME whole_files COMMAND Python3::Interpreter -B tests/scripts/whole_files_test.py
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_test(NAME check_copies COMMAND Python3::Interpreter -B tests/scripts/check_copies_test.py
           $<TARGET_FILE:gpusim> WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_test(NAME lessons COMMAND Python3::Interpreter -B scripts/check_docs.py $<TARGET_FILE:gpusim>
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_test(NAME frozen COMMAND Python3::Interpreter -B tests/frozen/frozen_test.py
           $<TARGET_FILE:gpusim> WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  foreach(subject study store)
    add_test(NAME sweep_${subject} COMMAND Python3::Interpreter -B tests/sweep/${subject}_test.py
             $<TARGET_FILE:gpusim> WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endforeach()
  set_tests_properties(recording validation_page check_docs whole_files
                       PROPERTIES ENVIRONMENT PYTHONPATH=scripts)
else()
  message(WARNING "Without Python 3.11, the scripts and the lessons are not tested")
endif()
