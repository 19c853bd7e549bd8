gpusim_add_module(sweep USES batch render
  LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
gpusim_embed_page_files(gpusim_sweep sweep/page/files.hpp sweep_page_files page sweep.css sweep.js)
gpusim_add_source_digest(gpusim_sweep)

# A sweep's time goes into the simulator, so more optimisation here would only slow the build.
target_compile_options(gpusim_sweep PRIVATE $<$<CONFIG:Release>:-O1>)
