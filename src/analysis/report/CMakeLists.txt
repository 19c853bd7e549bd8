gpusim_add_module(report USES explain render LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)

file(GLOB pages CONFIGURE_DEPENDS ../../render/pages/*.css ../../render/pages/*.js)
gpusim_embed_files(gpusim_report report/page.hpp page_files ${pages})
