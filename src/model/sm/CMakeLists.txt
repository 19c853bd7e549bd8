gpusim_add_module(sm USES cache interconnect translation trace LIBRARIES fmt::fmt)
