gpusim_add_module(capture
  SOURCES
    # Running the program and the toolkit's tools.
    cubin.cpp disassembly.cpp profile_plan.cpp profile_report.cpp profiler.cpp
    request.cpp traced_run.cpp tracer_files.cpp
    # Reading the spool.
    execution_counts.cpp journal.cpp launch_records.cpp listing.cpp sass.cpp spool.cpp
    # From records to a trace.
    branch_chooser.cpp conversion.cpp coverage.cpp edge_counts.cpp hints.cpp pending_records.cpp
    polling.cpp routes.cpp sites.cpp step_writer.cpp warp_walker.cpp
  USES trace support
  LIBRARIES fmt::fmt Threads::Threads)

option(GPUSIM_BUILD_TRACER "Build the tracer for gpusim capture, if the CUDA toolkit is installed" ON)
if(GPUSIM_BUILD_TRACER)
  add_subdirectory(tracer)
endif()
