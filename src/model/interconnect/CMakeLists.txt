gpusim_add_module(interconnect USES sim rules stats)
