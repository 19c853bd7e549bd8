gpusim_add_module(trace USES isa expression
  LIBRARIES fmt::fmt LibLZMA::LibLZMA zstd::libzstd_shared Threads::Threads xxHash::headers)
