gpusim_add_module(sweep USES batch report
  LIBRARIES Boost::headers fmt::fmt nlohmann_json::nlohmann_json)

# A sweep's time goes into the simulator, so more optimisation here would only slow the build.
target_compile_options(gpusim_sweep PRIVATE $<$<CONFIG:Release>:-O1>)
