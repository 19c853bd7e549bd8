gpusim_add_module(sensitivity USES scenario LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
