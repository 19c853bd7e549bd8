gpusim_add_module(sm
  SOURCES
    barriers.cpp constant_path.cpp decoded.cpp decoded_kernel.cpp l1_cache.cpp
    load_store_policies.cpp load_store_unit.cpp pattern_cache.cpp prefetch_queue.cpp
    read_only_cache.cpp request_queue.cpp scheduler.cpp shared_memory.cpp sm.cpp sm_issue.cpp
  USES fabric access trace config stats
  LIBRARIES fmt::fmt)
