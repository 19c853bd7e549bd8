gpusim_add_module(survey USES sm LIBRARIES fmt::fmt)
