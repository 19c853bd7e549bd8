gpusim_add_module(translation USES cache interconnect)
