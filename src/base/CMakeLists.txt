gpusim_add_module(base
  LIBRARIES fmt::fmt LibArchive::LibArchive LibLZMA::LibLZMA RapidJSON::headers Threads::Threads
            xxHash::headers)
