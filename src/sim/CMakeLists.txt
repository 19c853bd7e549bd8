gpusim_add_module(sim USES base stats LIBRARIES Threads::Threads)
