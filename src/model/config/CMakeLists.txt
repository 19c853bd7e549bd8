gpusim_add_module(config USES policy
  LIBRARIES fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)

file(GLOB presets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/*.toml)
gpusim_embed_files(gpusim_config config/presets.hpp preset_files ${presets})
