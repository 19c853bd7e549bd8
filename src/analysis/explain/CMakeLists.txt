gpusim_add_module(explain USES batch expression sites
  LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
gpusim_embed_page_files(gpusim_explain explain/explanation.hpp picture_page_files page
                        picture.css article.css stepper.js)

# Beside the others, GCC 12 folds one of its destructors into theirs and then warns of its bounds.
set_source_files_properties(advice.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
