gpusim_add_module(isa USES base LIBRARIES fmt::fmt)
