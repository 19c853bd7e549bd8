gpusim_add_module(render USES config stats LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
gpusim_embed_page_files(gpusim_render render/page.hpp common_page_files pages
                        page.css chart.css elements.js view.js chart.js estimates.js table.js)
