gpusim_add_module(compare USES batch render LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
