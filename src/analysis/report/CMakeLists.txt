gpusim_add_module(report USES advice explain render LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
gpusim_embed_page_files(gpusim_report report/page/files.hpp run_page_files page
                        run.css store.js figures.js advice.js energy.js hierarchy.js instructions.js
                        kernel.js launches.js program.js run.js)
