gpusim_add_module(support
  SOURCES demangle.cpp error.cpp expression.cpp file.cpp host_instructions.cpp host_memory.cpp
          kernel_name.cpp output_file.cpp process.cpp suggest.cpp temporary_path.cpp text.cpp
  LIBRARIES fmt::fmt)
