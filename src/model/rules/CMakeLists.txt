gpusim_add_module(rules USES config isa LIBRARIES fmt::fmt)
