gpusim_add_module(capture USES trace EXCEPT tracer LIBRARIES fmt::fmt Threads::Threads)

option(GPUSIM_BUILD_TRACER "Build the tracer for gpusim capture, if the CUDA toolkit is installed" ON)
if(GPUSIM_BUILD_TRACER)
  add_subdirectory(tracer)
endif()
