# Makes gpusim::gpusim, the library behind include/gpusim/: one archive of every module that has been
# added so far. Those who link it see none of the modules' own headers.
function(gpusim_add_library)
  get_property(modules GLOBAL PROPERTY GPUSIM_MODULES)
  get_property(libraries GLOBAL PROPERTY GPUSIM_MODULE_LIBRARIES)
  list(TRANSFORM modules REPLACE "^.+$" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_library(gpusim_library STATIC ${objects})
  add_library(gpusim::gpusim ALIAS gpusim_library)
  add_dependencies(gpusim_library ${modules})
  set_target_properties(gpusim_library PROPERTIES
    OUTPUT_NAME gpusim EXPORT_NAME gpusim LINKER_LANGUAGE CXX)
  target_compile_features(gpusim_library INTERFACE cxx_std_20)
  target_include_directories(gpusim_library INTERFACE
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

  # Header-only libraries have been compiled in, so the archive's users do not need them.
  list(REMOVE_DUPLICATES libraries)
  list(FILTER libraries EXCLUDE REGEX "^(nlohmann_json|RapidJSON|xxHash)::")
  if(GPUSIM_STATIC)
    list(FILTER libraries EXCLUDE REGEX "^(fmt|tomlplusplus)::")
  endif()
  gpusim_link(gpusim_library ${libraries})
  list(TRANSFORM libraries REPLACE "::.*" "" OUTPUT_VARIABLE packages)
  set_target_properties(gpusim_library PROPERTIES GPUSIM_PACKAGES "${packages}")
endfunction()
