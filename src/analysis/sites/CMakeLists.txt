gpusim_add_module(sites USES render)
