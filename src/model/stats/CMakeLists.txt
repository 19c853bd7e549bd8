gpusim_add_module(stats USES rules LIBRARIES fmt::fmt)
