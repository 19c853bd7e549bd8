# What compare and sensitivity share.
gpusim_add_module(scenario USES batch render LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
