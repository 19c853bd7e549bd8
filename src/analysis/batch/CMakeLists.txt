gpusim_add_module(batch USES device LIBRARIES fmt::fmt Threads::Threads)
