gpusim_add_module(l2 USES cache interconnect)
