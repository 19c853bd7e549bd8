gpusim_add_module(trace
  SOURCES checks.cpp kernel_reader.cpp kernel_walk.cpp opcode_table.cpp opcodes.cpp profile.cpp
          save.cpp tensor_opcodes.cpp trace.cpp trace_builder.cpp trace_file.cpp trace_writer.cpp
          warp_stream.cpp
          formats/accel_sim_code.cpp formats/accel_sim_header.cpp formats/accel_sim_kernel.cpp
          formats/accel_sim_lines.cpp formats/accel_sim_list.cpp formats/accel_sim_writer.cpp
          formats/access_grouper.cpp formats/bare_list.cpp formats/bare_table.cpp
          formats/line_reader.cpp formats/nvbit_log.cpp
          native/address_list.cpp native/allowance.cpp native/block_frame.cpp native/bytes.cpp
          native/records.cpp native/regrouper.cpp native/sections.cpp native/shape_table.cpp
          native/stream_encoder.cpp
          text/execution_form.cpp text/instruction_line.cpp text/script.cpp text/text_code.cpp
          text/text_kernel.cpp text/text_reader.cpp text/text_writer.cpp text/words.cpp
  USES support
  LIBRARIES fmt::fmt LibLZMA::LibLZMA zstd::libzstd_shared Threads::Threads)
