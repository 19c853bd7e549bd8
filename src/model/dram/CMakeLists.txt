gpusim_add_module(dram USES interconnect)
