gpusim_add_module(report
  SOURCES access_json.cpp access_markup.cpp access_text.cpp chrome_trace.cpp config_reference.cpp
          csv.cpp figures.cpp html_report.cpp json.cpp kernel_screen.cpp kernel_tables.cpp
          launch_summary.cpp layout.cpp metric_reference.cpp page.cpp policy_reference.cpp
          program_screen.cpp progress_bar.cpp source_lines.cpp style.cpp terminal_report.cpp
          trace_description.cpp waste.cpp wording.cpp
  USES config explain policy stats support trace
  LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)

file(GLOB pages CONFIGURE_DEPENDS pages/*.css pages/*.js)
gpusim_embed_files(gpusim_report report/page.hpp page_files ${pages})
