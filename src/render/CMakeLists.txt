gpusim_add_module(render USES base LIBRARIES fmt::fmt)
