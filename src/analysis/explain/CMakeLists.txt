gpusim_add_module(explain USES device LIBRARIES fmt::fmt)

# Beside the others, GCC 12 folds one of its destructors into theirs and then warns of its bounds.
set_source_files_properties(advice.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
