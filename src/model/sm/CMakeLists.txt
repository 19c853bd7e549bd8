gpusim_add_module(sm USES cache interconnect trace LIBRARIES fmt::fmt)
