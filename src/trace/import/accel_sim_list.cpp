#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "trace/formats.hpp"

namespace gpusim {
namespace {

namespace fs = std::filesystem;

constexpr auto kKernelSuffixes = std::to_array<std::string_view>({".traceg", ".tracez", ".trace"});
constexpr auto kPackedSuffixes =
    std::to_array<std::string_view>({"", ".xz", ".gz", ".zst", ".bz2"});

std::string_view unpacked_name(std::string_view name) {
  for (const std::string_view suffix : std::span(kPackedSuffixes).subspan(1)) {
    if (name.ends_with(suffix)) {
      return name.substr(0, name.size() - suffix.size());
    }
  }
  return name;
}

bool names_kernel_file(std::string_view name) {
  return std::ranges::any_of(kKernelSuffixes, [&](std::string_view suffix) {
    return unpacked_name(name).ends_with(suffix);
  });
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

void read_kernel_file(const fs::path& path, unsigned threads, TraceWriter& trace) {
  TextInput input{LineReader(File::open(path)), {.threads = threads}};
  read_accel_sim_kernel(input, trace);
}

std::optional<fs::path> find_plain_or_packed(const std::string& name) {
  std::error_code ignored;
  for (const std::string_view suffix : kPackedSuffixes) {
    if (fs::path path = name + std::string(suffix); fs::exists(path, ignored)) {
      return path;
    }
  }
  return std::nullopt;
}

/// People compress, unpack or group kernel files without editing the list.
std::optional<fs::path> find_kernel_file(const fs::path& named) {
  std::error_code ignored;
  if (fs::exists(named, ignored)) {
    return named;
  }
  const fs::path plain = unpacked_name(named.native());
  auto found = find_plain_or_packed(plain);
  for (const std::string_view suffix : kKernelSuffixes) {
    if (!found && plain.extension() == ".trace") {
      found = find_plain_or_packed(fs::path(plain).replace_extension(suffix));
    }
  }
  return found;
}

/// Newer tracers write a list for each CUDA context. This gives each one's, grouped if it can be.
std::vector<fs::path> context_lists_in(const fs::path& folder) {
  constexpr std::string_view kPrefix = "kernelslist_ctx_";
  std::map<std::string, fs::path> by_context;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename().string();
    const std::string context = name.substr(0, name.find('.'));
    if (context.starts_with(kPrefix) && parse_hex(context.substr(kPrefix.size()))) {
      const std::string stem = folder / context;
      const auto grouped = find_plain_or_packed(stem + ".g");
      if (const auto list = grouped ? grouped : find_plain_or_packed(stem)) {
        by_context[context] = *list;
      }
    }
  }
  return transformed(by_context, [](const auto& entry) { return entry.second; });
}

/// The post-processor calls the first context's list kernelslist.g, and adds ".g" to the others.
std::vector<fs::path> lists_in(const fs::path& folder, TraceWriter& trace) {
  std::vector<fs::path> lists = context_lists_in(folder);
  for (const char* name : {"kernelslist.g", "kernelslist"}) {
    if (const auto list = find_plain_or_packed(folder / name)) {
      const auto is_grouped = [](const fs::path& path) { return path.extension() == ".g"; };
      if (lists.size() > 1 || std::ranges::any_of(lists, is_grouped)) {
        trace.add_note({Note::Level::Warning,
                        fmt::format("Only {} was read, but the folder has lists for other CUDA "
                                    "contexts; name one of those to simulate it.",
                                    name)});
      }
      return {*list};
    }
  }
  if (lists.size() > 1) {
    trace.add_note({.text = fmt::format("The lists of {} were read in turn, as one program.",
                                        count_of(lists.size(), "CUDA context"))});
  }
  return lists;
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
        const bool is_raw = unpacked_name(name).ends_with(".trace");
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
    read_kernel_file(*path, input.options.threads, trace);
    input.sources.push_back(*path);
  }
}

std::vector<fs::path> read_accel_sim_folder(const fs::path& folder, unsigned threads,
                                            TraceWriter& trace) {
  for (const fs::path& home : {folder, folder / "traces"}) {
    std::vector<fs::path> sources;
    for (const fs::path& list : lists_in(home, trace)) {
      TextInput input{LineReader(File::open(list)), {.threads = threads}, {list}};
      read_accel_sim_list(input, trace);
      append_range(sources, input.sources);
    }
    if (!sources.empty()) {
      return sources;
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
    read_kernel_file(path, threads, trace);
  }
  return paths;
}

}  // namespace gpusim
