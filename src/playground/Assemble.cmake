# cmake -DGPUSIM=gpusim -DCOMPILED=explainer.js -DPAGE=playground.html -P Assemble.cmake
cmake_minimum_required(VERSION 3.25)
set(here ${CMAKE_CURRENT_LIST_DIR})
set(pages ${here}/../render/pages)
set(picture ${here}/../analysis/explain/page)

function(read_all variable)
  execute_process(COMMAND ${CMAKE_COMMAND} -E cat ${ARGN} OUTPUT_VARIABLE text
                  COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

read_all(styles ${pages}/page.css ${picture}/picture.css ${picture}/article.css)
read_all(scripts ${pages}/elements.js ${pages}/view.js ${picture}/stepper.js ${here}/playground.js)
read_all(compiled ${COMPILED})

set(gpus "[]")
set(configs ${here}/../../configs)
file(GLOB presets RELATIVE ${configs} ${configs}/*.toml)
# The first is the page's default.
list(PREPEND presets h100.toml)
list(REMOVE_DUPLICATES presets)
foreach(preset IN LISTS presets)
  cmake_path(GET preset STEM name)
  execute_process(COMMAND ${GPUSIM} explain shared 0 --config ${name} --json -
                  OUTPUT_VARIABLE answer COMMAND_ERROR_IS_FATAL ANY)
  string(JSON gpu GET "${answer}" gpu)
  foreach(path IN ITEMS preset_status config/shared.conflict_rule config/load_store.coalescing)
    string(REPLACE "/" ";" members ${path})
    string(JSON text GET "${answer}" ${members})
    list(GET members -1 key)
    string(JSON gpu SET "${gpu}" ${key} "\"${text}\"")
  endforeach()
  string(JSON count LENGTH "${gpus}")
  string(JSON gpus SET "${gpus}" ${count} "${gpu}")
endforeach()

file(READ ${here}/playground.html template)
string(CONFIGURE "${template}" page @ONLY)
file(WRITE ${PAGE} "${page}")
