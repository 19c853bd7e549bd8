gpusim_add_module(base LIBRARIES fmt::fmt Threads::Threads xxHash::headers)
