#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "trace/formats.hpp"

namespace gpusim {
namespace {

namespace fs = std::filesystem;

bool names_kernel_file(std::string_view name) {
  if (name.ends_with(".xz")) {
    name.remove_suffix(3);
  }
  return name.ends_with(".traceg") || name.ends_with(".trace") || name.ends_with(".tracez");
}

bool is_command(std::string_view line) {
  return line.starts_with("Memcpy") && line.find(',') == std::string_view("MemcpyHtoD").size();
}

Event read_command(std::string_view line, const LineReader& lines) {
  const auto parts = split(line, ',');
  const auto address = parts.size() == 3 ? parse_hex(parts[1]) : std::nullopt;
  const auto bytes = parts.size() == 3 ? parse_unsigned(parts[2]) : std::nullopt;
  if (!address || !bytes || (parts[0] != "MemcpyHtoD" && parts[0] != "MemcpyDtoH")) {
    lines.fail("expected 'MemcpyHtoD,ADDRESS,BYTES', not " + quote(line));
  }
  if (parts[0] == "MemcpyHtoD") {
    return {.kind = Event::Kind::Copy, .address = *address, .bytes = *bytes};
  }
  return {.kind = Event::Kind::Copy,
          .direction = CopyDirection::DeviceToHost,
          .source = *address,
          .bytes = *bytes};
}

void read_kernel_file(const fs::path& path, TraceWriter& trace) {
  TextInput input{LineReader(File::open(path))};
  read_accel_sim_kernel(input, trace);
}

/// People pack or unpack kernel files without editing the list.
std::optional<fs::path> find_kernel_file(const fs::path& named) {
  const fs::path twin = named.extension() == ".xz" ? fs::path(named).replace_extension()
                                                   : fs::path(named.string() + ".xz");
  std::error_code ignored;
  for (const fs::path& path : {named, twin}) {
    if (fs::exists(path, ignored)) {
      return path;
    }
  }
  return std::nullopt;
}

/// One file for each launch, in order: grouped rather than raw, plain rather than packed.
std::vector<fs::path> kernel_files_in(const fs::path& folder) {
  constexpr std::string_view kPrefix = "kernel-";
  std::vector<std::tuple<std::uint64_t, bool, fs::path>> found;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with(kPrefix) && names_kernel_file(name)) {
      const std::size_t end = name.find_first_of("-.", kPrefix.size());
      if (const auto number = parse_unsigned(name.substr(kPrefix.size(), end - kPrefix.size()))) {
        const bool is_raw = name.ends_with(".trace") || name.ends_with(".trace.xz");
        found.emplace_back(*number, is_raw, entry.path());
      }
    }
  }
  std::ranges::sort(found);
  std::vector<fs::path> paths;
  std::string previous_stem;
  for (const auto& [number, is_raw, path] : found) {
    const std::string name = path.filename().string();
    if (const std::string stem = name.substr(0, name.find('.')); stem != previous_stem) {
      paths.push_back(path);
      previous_stem = stem;
    }
  }
  return paths;
}

}  // namespace

bool is_accel_sim_list(std::string_view start) {
  const auto lines = first_lines(start);
  return !lines.empty() && (is_command(lines[0]) ||
                            (names_kernel_file(lines[0]) && !lines[0].starts_with("kernel ")));
}

void read_accel_sim_list(TextInput& input, TraceWriter& trace) {
  LineReader& lines = input.lines;
  while (const auto line = lines.next()) {
    if (is_blank_or_comment(*line)) {
      continue;
    }
    if (line->starts_with("Memcpy")) {
      trace.add_event(read_command(*line, lines));
      trace.add_note({.text = "Copies are taken to be pageable and in the default stream, since "
                              "the list does not say."});
      continue;
    }
    const auto path = find_kernel_file(input.sources.front().parent_path() / *line);
    if (!path) {
      lines.fail(fmt::format("the kernel file {} is missing", quote(*line)));
    }
    read_kernel_file(*path, trace);
    input.sources.push_back(*path);
  }
}

std::vector<fs::path> read_accel_sim_folder(const fs::path& folder, TraceWriter& trace) {
  std::error_code ignored;
  for (const char* name :
       {"kernelslist.g", "kernelslist", "traces/kernelslist.g", "traces/kernelslist"}) {
    const fs::path list = folder / name;
    if (fs::exists(list, ignored)) {
      TextInput input{LineReader(File::open(list)), {}, {list}};
      read_accel_sim_list(input, trace);
      return input.sources;
    }
  }
  std::vector<fs::path> paths = kernel_files_in(folder);
  if (paths.empty()) {
    throw InputError(
        fmt::format("{}: the folder has no kernelslist.g and no kernel-N.traceg file; a trace in "
                    "any other format is one file, so name that",
                    printable(folder.string())));
  }
  for (const fs::path& path : paths) {
    read_kernel_file(path, trace);
  }
  return paths;
}

}  // namespace gpusim
