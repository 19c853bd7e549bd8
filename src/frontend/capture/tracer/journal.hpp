#pragma once

#include <sanitizer.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <sstream>
#include <string>

namespace gpusim::capture::tracer {

/// Throws std::runtime_error, naming the call, unless it succeeded.
void check(SanitizerResult result, const char* call);

/// The path of a file in the spool folder.
std::string spool_path(const std::string& name);
/// Throws std::system_error.
void append_to_file(const std::string& name, const void* data, std::size_t bytes);
/// Whether `gpusim capture` is serving the lines of that file. A process of the program can outlive
/// it.
bool has_listener(const std::string& name);

/// The next in a sequence that all of the program's processes share, from 1.
std::uint64_t next_launch_number();
/// What that would return now.
std::uint64_t peek_launch_number();

/// One write to a file that all processes append to, so a crash loses no line and tears none.
void write_journal_line(const std::string& line);

/// This thread's lines are held back until they are released, and then written all at once, so that
/// no other thread's come between them.
void hold_journal();
void release_journal();

template <typename... Fields>
void journal(const char* keyword, const Fields&... fields) {
  std::ostringstream line;
  line << keyword;
  ((line << ' ' << fields), ...);
  line << '\n';
  write_journal_line(line.str());
}

/// Stands for a stream or an event in the journal.
inline std::string handle_name(const void* handle) {
  return std::to_string(getpid()) + ':' + std::to_string(reinterpret_cast<std::uintptr_t>(handle));
}

/// A stream, as a callback gives it.
struct Stream {
  CUstream stream = nullptr;
  Sanitizer_StreamHandle handle = nullptr;
};

/// Stands for a stream of the current context in the journal.
std::string stream_name(const Stream& stream);

}  // namespace gpusim::capture::tracer
