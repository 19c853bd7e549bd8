gpusim_add_module(cache USES rules)
