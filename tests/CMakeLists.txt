# Debian 12 has Catch2 2 and Ubuntu 24.04 has Catch2 3; "support/catch.hpp" hides the difference.
find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)

add_library(gpusim_test_main STATIC support/main.cpp)
target_include_directories(gpusim_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gpusim_test_main PUBLIC Catch2::Catch2)
target_compile_definitions(gpusim_test_main PUBLIC GPUSIM_CATCH_VERSION=${Catch2_VERSION_MAJOR})
gpusim_set_warnings(gpusim_test_main)

add_custom_target(unit_tests)

# Makes the executable test_<name> from the sources in a folder of that name, which mirrors one of
# src/. It runs in the project's root.
# PROGRAM is for tests that run gpusim itself, through "support/run_gpusim.hpp".
function(gpusim_add_tests folder)
  cmake_parse_arguments(PARSE_ARGV 1 TESTS "PROGRAM" "" "USES;LIBRARIES")
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${name} ${sources})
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

add_library(gpusim_test_support STATIC
  support/kernel_builder.cpp support/listing.cpp support/random_cases.cpp)
target_include_directories(gpusim_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gpusim_test_support PUBLIC gpusim_config gpusim_trace fmt::fmt)
target_compile_options(gpusim_test_support PRIVATE $<$<CONFIG:Release>:-O1>)
gpusim_set_warnings(gpusim_test_support)

set(json nlohmann_json::nlohmann_json)

gpusim_add_tests(expression USES explain)
gpusim_add_tests(sim USES sim)
gpusim_add_tests(isa USES isa)
gpusim_add_tests(trace USES test_support
                 LIBRARIES LibArchive::LibArchive zstd::libzstd_shared rapidcheck)

gpusim_add_tests(model/config USES config LIBRARIES fmt::fmt rapidcheck)
gpusim_add_tests(model/policy USES device test_support)
gpusim_add_tests(model/outside USES device test_support)
gpusim_add_tests(model/rules USES rules test_support)
gpusim_add_tests(model/cache USES cache)
gpusim_add_tests(model/interconnect USES interconnect)
gpusim_add_tests(model/translation USES translation)
gpusim_add_tests(model/sm USES sm test_support)
gpusim_add_tests(model/l2 USES l2)
gpusim_add_tests(model/dram USES dram)
gpusim_add_tests(model/device USES device test_support)
gpusim_add_tests(model/sampling USES device test_support)
gpusim_add_tests(model/stats PROGRAM USES validate test_support LIBRARIES fmt::fmt)
gpusim_add_tests(model/hardware USES device test_support)

gpusim_add_tests(frontend/capture PROGRAM USES capture test_support)

gpusim_add_tests(frontend/emulate PROGRAM USES emulate LIBRARIES fmt::fmt ${json})

gpusim_add_tests(frontend/runtime USES runtime LIBRARIES fmt::fmt zstd::libzstd_shared)

gpusim_add_tests(frontend/opcodes USES emulate LIBRARIES fmt::fmt LibLZMA::LibLZMA)

gpusim_add_tests(frontend/toolchain USES toolchain)

gpusim_add_tests(render USES render)

gpusim_add_tests(analysis/explain PROGRAM USES advice LIBRARIES fmt::fmt rapidcheck)

gpusim_add_tests(analysis/advice PROGRAM USES advice LIBRARIES ${json})
gpusim_add_tests(analysis/compare PROGRAM USES compare LIBRARIES ${json})
gpusim_add_tests(analysis/sensitivity PROGRAM USES sensitivity LIBRARIES ${json})
gpusim_add_tests(analysis/sites USES sites device)
# This one sees only the public headers.
gpusim_add_tests(analysis/public_api PROGRAM USES library)

gpusim_add_tests(analysis/report USES report LIBRARIES ${json})
gpusim_add_tests(analysis/sweep USES sweep LIBRARIES ${json})

gpusim_add_tests(analysis/validate USES validate LIBRARIES fmt::fmt rapidcheck)

gpusim_add_tests(analysis/calibrate PROGRAM USES calibrate)

gpusim_add_tests(cli PROGRAM USES cli LIBRARIES ${json})
gpusim_add_tests(cli/pitfalls PROGRAM USES device test_support LIBRARIES LibLZMA::LibLZMA ${json})
gpusim_add_tests(fuzz USES fuzz_targets)

add_subdirectory(library)
gpusim_set_warnings(test_library)
add_test(NAME library COMMAND test_library ${CMAKE_CURRENT_BINARY_DIR}
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(library PROPERTIES LABELS unit)
add_dependencies(unit_tests test_library)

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
  add_test(NAME full_size COMMAND Python3::Interpreter -B
           tests/scripts/full_size_test.py $<TARGET_FILE:gpusim>
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_test(NAME public_page COMMAND Python3::Interpreter -B
           tests/scripts/public_page_test.py $<TARGET_FILE:gpusim>
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_test(NAME ptx_suite COMMAND Python3::Interpreter -B tests/frontend/emulate/suite_test.py
           --gpusim $<TARGET_FILE:gpusim> --route clang-ptx matrix reduce scan
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_test(NAME sass_suite COMMAND Python3::Interpreter -B tests/frontend/emulate/suite_test.py
           --gpusim $<TARGET_FILE:gpusim> --route nvcc-sass --held-out atomic read_only sparse
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_test(NAME advice_pairs COMMAND Python3::Interpreter -B scripts/check_advice.py
           --gpusim $<TARGET_FILE:gpusim> rolled_window histogram row_norms
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(sass_suite advice_pairs PROPERTIES SKIP_RETURN_CODE 77)
  add_test(NAME check_docs COMMAND Python3::Interpreter -B tests/scripts/check_docs_test.py
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_test(NAME whole_files COMMAND Python3::Interpreter -B tests/scripts/whole_files_test.py
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  foreach(script check_copies check_models)
    add_test(NAME ${script} COMMAND Python3::Interpreter -B tests/scripts/${script}_test.py
             $<TARGET_FILE:gpusim> WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endforeach()
  add_test(NAME lessons COMMAND Python3::Interpreter -B scripts/check_docs.py $<TARGET_FILE:gpusim>
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_test(NAME plugin COMMAND Python3::Interpreter -B tests/model/outside/plugin_test.py
           $<TARGET_FILE:gpusim> $<TARGET_FILE:my_policies> WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_test(NAME frozen COMMAND Python3::Interpreter -B tests/frozen/frozen_test.py
           $<TARGET_FILE:gpusim> WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  foreach(subject study store mock_slurm)
    add_test(NAME sweep_${subject} COMMAND Python3::Interpreter -B tests/analysis/sweep/${subject}_test.py
             $<TARGET_FILE:gpusim> WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endforeach()
  set_tests_properties(recording validation_page full_size public_page check_docs whole_files
                       PROPERTIES ENVIRONMENT PYTHONPATH=scripts)
else()
  message(WARNING "Without Python 3.11, the scripts and the lessons are not tested")
endif()

# No test may fill the user's own cache of builds.
get_property(every_test DIRECTORY PROPERTY TESTS)
set_property(TEST ${every_test} APPEND PROPERTY ENVIRONMENT GPUSIM_CACHE=${PROJECT_BINARY_DIR}/cache)
