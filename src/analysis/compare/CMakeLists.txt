gpusim_add_module(compare USES batch report LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
