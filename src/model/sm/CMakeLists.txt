gpusim_add_module(sm USES interconnect trace LIBRARIES fmt::fmt)
