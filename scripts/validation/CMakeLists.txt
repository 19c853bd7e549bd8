# scripts/validate_suite.py looks for it beside gpusim.
add_executable(parity_plot parity_plot.cpp)
gpusim_link(parity_plot gpusim_render nlohmann_json::nlohmann_json)
gpusim_set_warnings(parity_plot)
set_target_properties(parity_plot PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
