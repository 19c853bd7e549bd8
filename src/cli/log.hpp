#pragma once

#include <string_view>

#include "gpusim/kernel_info.hpp"
#include "gpusim/log.hpp"

namespace gpusim::cli {

// Lines on standard error. Control characters, other than a new line, are made printable.
void log_error(std::string_view message);
void log_warning(std::string_view message);
void log_note(std::string_view message);
/// Shown only with --verbose.
void log_detail(std::string_view message);
/// Each as a warning, unless it is only an assumption.
void log_trace_notes(const std::vector<Note>& notes, std::string_view lead = "");

/// Sends a workflow's lines to the functions above.
inline Log standard_log() {
  return {log_detail, log_note, log_warning};
}

void show_details();

}  // namespace gpusim::cli
