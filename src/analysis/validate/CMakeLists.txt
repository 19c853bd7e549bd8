gpusim_add_module(validate USES batch report LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
