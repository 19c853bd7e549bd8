gpusim_add_module(info USES render trace LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
