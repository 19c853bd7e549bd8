gpusim_add_module(expression USES base LIBRARIES fmt::fmt)
