gpusim_add_module(validate USES batch render LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
gpusim_embed_page_files(gpusim_validate validate/page/files.hpp validation_page_files page
                        validation.js)
