gpusim_add_module(trace USES isa
  LIBRARIES fmt::fmt LibLZMA::LibLZMA zstd::libzstd_shared Threads::Threads)
