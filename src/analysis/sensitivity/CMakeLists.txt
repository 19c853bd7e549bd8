gpusim_add_module(sensitivity USES advice scenario LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
