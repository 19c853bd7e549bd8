gpusim_add_module(survey USES sm)
