gpusim_add_module(device USES sm l2 dram survey LIBRARIES fmt::fmt)
