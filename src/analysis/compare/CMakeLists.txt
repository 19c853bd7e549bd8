gpusim_add_module(compare USES scenario sites LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
