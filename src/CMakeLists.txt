# In order of dependence: a module uses only those above it.
add_subdirectory(base)
add_subdirectory(expression)
add_subdirectory(sim)
add_subdirectory(isa)
add_subdirectory(trace)
add_subdirectory(model)
add_subdirectory(frontend)
add_subdirectory(render)
add_subdirectory(analysis)

# The modules above are the library that others link. Those below serve only the program.
gpusim_add_library()
if(GPUSIM_PROGRAM)
  add_subdirectory(cli)
  add_subdirectory(playground)
endif()
