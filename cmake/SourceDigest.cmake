# A sweep's store keeps results under a digest of the sources that decide them or their encoding.

# Gives `target` the function source_digest(). When one of those sources changes, only the small
# generated file is compiled again.
function(gpusim_add_source_digest target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
       ${PROJECT_SOURCE_DIR}/include/*.hpp ${PROJECT_SOURCE_DIR}/src/*.?pp)
  list(FILTER sources EXCLUDE REGEX "^src/(analysis|cli|frontend|playground|render)/")
  list(APPEND sources src/analysis/sweep/runner.cpp src/analysis/sweep/store.cpp)
  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE paths)

  set(output ${CMAKE_CURRENT_BINARY_DIR}/source_digest.cpp)
  add_custom_command(OUTPUT ${output} DEPENDS ${paths} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMAND ${CMAKE_COMMAND} "-DSOURCES=${sources}" -DOUTPUT=${output}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)
  target_sources(${target} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# The command above runs this file as a script.
if(CMAKE_SCRIPT_MODE_FILE)
  set(digests "")
  foreach(source IN LISTS SOURCES)
    file(MD5 ${source} digest)
    string(APPEND digests ${digest})
  endforeach()
  string(MD5 digest "${digests}")
  file(WRITE ${OUTPUT} "#include \"sweep/digest.hpp\"

std::string_view gpusim::sweep::source_digest() {
  return \"${digest}\";
}
")
endif()
