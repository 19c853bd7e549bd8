#pragma once

#include <filesystem>
#include <ostream>
#include <string_view>
#include <vector>

#include "gpusim/trace.hpp"
#include "trace/line_reader.hpp"
#include "trace/trace_writer.hpp"

/// The formats other than the native one. Each is recognised by the start of its text, and read
/// by spooling it into a TraceWriter.
namespace gpusim {

/// A file that is being read as lines of text.
struct TextInput {
  LineReader lines;
  ImportOptions options;
  /// The file itself, and then those that it names.
  std::vector<std::filesystem::path> sources;
};

bool is_accel_sim_kernel(std::string_view start);
void read_accel_sim_kernel(TextInput& input, TraceWriter& trace);

bool is_accel_sim_list(std::string_view start);
void read_accel_sim_list(TextInput& input, TraceWriter& trace);
/// Reads the folder's list or, if it has none, its kernel files. Returns all that it read.
std::vector<std::filesystem::path> read_accel_sim_folder(const std::filesystem::path& folder,
                                                         unsigned threads, TraceWriter& trace);
/// Writes kernelslist.g and a file for each kernel into a folder that exists. Returns what was
/// lost.
std::vector<Note> write_accel_sim(const TraceFile& trace, const std::filesystem::path& folder);

bool is_nvbit_log(std::string_view start);
void read_nvbit_log(TextInput& input, TraceWriter& trace);

bool is_address_list(std::string_view start);
void read_address_list(TextInput& input, TraceWriter& trace);

bool is_address_table(std::string_view start);
void read_address_table(TextInput& input, TraceWriter& trace);

/// Rows of numbers under a heading that names no address.
bool is_other_table(std::string_view start);
void refuse_other_table(TextInput& input, TraceWriter& trace);

/// Valgrind's lackey, Pin's pinatrace and DRAMsim3.
bool is_known_table(std::string_view start);
void read_known_table(TextInput& input, TraceWriter& trace);

/// Whether the first row fits a value of --columns. Throws InputError if that is malformed.
bool starts_with_columns(std::string_view start, std::string_view columns);
void read_table_with_columns(TextInput& input, TraceWriter& trace);

/// Such a file is ours whatever follows, which in a newer version may be anything.
bool declares_text_version(std::string_view start);
bool is_text_trace(std::string_view start);
void read_text_trace(TextInput& input, TraceWriter& trace);
void write_text_trace(const TraceFile& trace, std::ostream& output);

/// A `start` that is shorter than this is the whole file.
constexpr std::size_t kMostRecognisedBytes = std::size_t{64} << 10;

inline bool is_blank_or_comment(std::string_view line) {
  return line.empty() || line.starts_with('#') || line.starts_with("//") || line.starts_with("```");
}

/// The whole lines of `start`, trimmed, but for blank ones and comments.
std::vector<std::string_view> first_lines(std::string_view start);

}  // namespace gpusim
