# The target `playground`: the explainer, compiled to WebAssembly, in one HTML file.

# Built for the host as well, so that the compiler's warnings and the linters see it.
gpusim_add_module(playground USES explain LIBRARIES fmt::fmt)

find_program(EMSCRIPTEN_PROGRAM em++)
if(NOT EMSCRIPTEN_PROGRAM)
  add_custom_target(playground
    COMMAND ${CMAKE_COMMAND} -E echo "The playground needs Emscripten: em++ is not on the PATH."
    COMMAND ${CMAKE_COMMAND} -E false)
  return()
endif()

# These files do without std::ranges' algorithms, which Debian 12's Emscripten lacks.
# One translation unit, since most of the time would go on reading the same headers again.
set(includes "")
foreach(source
    base/suggest base/text
    expression/expression expression/integer expression/parser expression/power
    expression/tokens
    rules/banks rules/coalescing render/layout
    explain/cuda_expression explain/declarations explain/declarator explain/memory_operands
    explain/parsed_code explain/place explain/preprocessor explain/scope explain/statements
    explain/thread_groups
    explain/advice explain/explanation explain/picture explain/question
    explain/reasons explain/snippet explain/types explain/warp_access
    explain/markup explain/layouts explain/layout_output playground/playground)
  string(APPEND includes "#include \"${source}.cpp\"\n")
endforeach()
file(CONFIGURE OUTPUT explainer.cpp CONTENT "${includes}")

# Emscripten may see fmt's headers, but not the rest of the host's.
find_path(FMT_HEADERS fmt/core.h REQUIRED)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/headers)
file(CREATE_LINK ${FMT_HEADERS}/fmt ${CMAKE_CURRENT_BINARY_DIR}/headers/fmt SYMBOLIC)

add_custom_command(OUTPUT explainer.o DEPFILE explainer.d
  COMMAND ${EMSCRIPTEN_PROGRAM} -std=c++20 -O1 -fexceptions -DFMT_HEADER_ONLY
          -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/src/model
          -I${PROJECT_SOURCE_DIR}/src/analysis -I${PROJECT_SOURCE_DIR}/include -isystem headers
          -MD -MF explainer.d -c ${CMAKE_CURRENT_BINARY_DIR}/explainer.cpp -o explainer.o
  VERBATIM)
add_custom_command(OUTPUT explainer.js DEPENDS explainer.o
  COMMAND ${EMSCRIPTEN_PROGRAM} -O1 -fexceptions --no-entry explainer.o -o explainer.js
          -sSINGLE_FILE -sMODULARIZE -sEXPORT_NAME=loadExplainer -sENVIRONMENT=web -sFILESYSTEM=0
          -sALLOW_MEMORY_GROWTH -sTOTAL_STACK=5MB
          -sEXPORTED_FUNCTIONS=_explain_as_html -sEXPORTED_RUNTIME_METHODS=cwrap
  VERBATIM)

file(GLOB page_files ${PROJECT_SOURCE_DIR}/src/render/pages/*
     ${PROJECT_SOURCE_DIR}/src/analysis/explain/page/*)
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/playground.html
  DEPENDS gpusim explainer.js playground.html playground.js Assemble.cmake ${page_files}
  COMMAND ${CMAKE_COMMAND} -DGPUSIM=$<TARGET_FILE:gpusim> -DCOMPILED=explainer.js
          -DPAGE=${PROJECT_BINARY_DIR}/playground.html -P ${CMAKE_CURRENT_SOURCE_DIR}/Assemble.cmake
  VERBATIM)
add_custom_target(playground DEPENDS ${PROJECT_BINARY_DIR}/playground.html)
