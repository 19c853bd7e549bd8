#include "harness.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "base/kernel_name.hpp"
#include "base/process.hpp"
#include "base/read_text.hpp"
#include "base/text.hpp"
#include "support/scratch_folder.hpp"

namespace gpusim {
namespace {

namespace fs = std::filesystem;

fs::path program_file(const std::string& file) {
  return fs::path("tests/frontend/runtime/programs") / file;
}

/// While it lives, what this process and its children write to the descriptor goes to a file.
class Redirection {
 public:
  Redirection(int descriptor, const fs::path& file)
      : descriptor_(descriptor), saved_(fcntl(descriptor, F_DUPFD_CLOEXEC, 0)) {
    std::cout.flush();
    const int opened = open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
    dup2(opened, descriptor);
    close(opened);
  }

  ~Redirection() {
    dup2(saved_, descriptor_);
    close(saved_);
  }

 private:
  int descriptor_;
  int saved_;
};

constexpr std::string_view kEventWords =
    "kernel copy memset allocate free record await synchronize migrate nonblocking priority graph "
    "endgraph programmatic outside_range";

std::string event_of(const std::vector<std::string_view>& words) {
  const bool is_launch = words.front() == "kernel";
  std::vector<std::string> kept;
  for (const std::string_view word : words) {
    if (is_launch && kept.size() == 1) {
      kept.push_back(short_kernel_name(replace_all(word, "\"", "")));
    } else if (is_launch ? kept.size() < 3 || word.starts_with("stream=") || word == "programmatic"
                         : word.find("0x") == std::string_view::npos) {
      kept.emplace_back(word);
    }
  }
  return join(kept, " ");
}

Log::Sink lines_of(std::string& text) {
  return [&text](std::string_view line) { text += fmt::format("{}\n", line); };
}

}  // namespace

std::string Checked::events() const {
  REQUIRE(run.trace);
  const ScratchFolder folder;
  run.trace->save(folder.path() / "trace", TraceFormat::Text);
  const std::string text = folder.read("trace");
  std::string lines;
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string_view> words = split_words(line);
    if (!words.empty() && contains_word(kEventWords, words.front())) {
      lines += event_of(words) + "\n";
    }
  }
  return lines;
}

const std::vector<std::string>& compilers() {
  static const std::vector<std::string> found = [] {
    const ScratchFolder folder;
    const std::optional<fs::path> nvcc = find_cuda_tool("nvcc");
    if (nvcc && run_tool({*nvcc, "-E", folder.write("empty.cu", "")}).succeeded) {
      return std::vector<std::string>{"clang", "nvcc"};
    }
    WARN("Skipped: the programs are not built with nvcc, which is missing");
    return std::vector<std::string>{"clang"};
  }();
  return found;
}

ProgramRequest request_for(const std::string& file, const std::string& compiler,
                           const std::vector<std::string>& cases) {
  return {.sources = {program_file(file)},
          .arguments = cases,
          .compile = {.compiler = compiler},
          .threads = 1};
}

Checked run_checked(ProgramRequest request) {
  // Whoever works on the runtime may keep the builds by setting this beforehand.
  static const ScratchFolder cache;
  setenv("GPUSIM_CACHE", cache.path().c_str(), 0);

  const ScratchFolder streams;
  Checked checked;
  request.log.warning = lines_of(checked.warnings);
  request.log.note = lines_of(checked.notes);
  {
    const Redirection out(STDOUT_FILENO, streams.path() / "out");
    const Redirection err(STDERR_FILENO, streams.path() / "err");
    checked.run = trace_program(request);
  }
  checked.out = streams.read("out");
  checked.err = streams.read("err");
  return checked;
}

Checked require_passing(const ProgramRequest& request) {
  Checked checked = run_checked(request);
  INFO(request.compile.compiler.value_or("")
       << " gives:\n"
       << checked.out << checked.err << checked.warnings << checked.run.failure);
  REQUIRE(checked.out.ends_with("passed\n"));
  REQUIRE(checked.run.exit_status == 0);
  return checked;
}

std::string place_of(const std::string& file, const std::string& text) {
  const std::string source = read_text(program_file(file));
  const std::size_t found = source.find(text);
  REQUIRE(found != std::string::npos);
  return fmt::format("{}:{}", file, std::ranges::count(source.substr(0, found), '\n') + 1);
}

}  // namespace gpusim
