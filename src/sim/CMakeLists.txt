gpusim_add_module(sim USES base LIBRARIES Threads::Threads)
