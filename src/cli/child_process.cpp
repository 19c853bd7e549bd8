#include "cli/child_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <system_error>

#include "base/text.hpp"

namespace gpusim::cli {
namespace {

// The child writes to a pipe: a line for each report of progress, then this and any failure.
constexpr char kFailed = '!';

/// Leaves by _exit, since the buffers and files that it inherited are the parent's to finish.
[[noreturn]] void work_as_child(const sweep::RunTask& task, int pipe, pid_t parent) noexcept {
  constexpr std::chrono::milliseconds kReportInterval{100};
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) {
    ::_exit(1);
  }
  auto next_report = std::chrono::steady_clock::now();
  const sweep::RunFailure failure = task([&](const Progress& progress) {
    if (const auto now = std::chrono::steady_clock::now(); now >= next_report) {
      next_report = now + kReportInterval;
      ::dprintf(pipe, "%s\n", std::to_string(progress.instructions_done).c_str());
    }
  });
  if (failure) {
    ::dprintf(pipe, "%c%s", kFailed, failure->c_str());
  }
  ::_exit(0);
}

/// Returns the child, and the end of its pipe to read from.
std::pair<pid_t, int> start_child(const sweep::RunTask& task) {
  // A child that another thread forked meanwhile would hold this pipe open.
  static std::mutex forking;
  const std::scoped_lock lock(forking);
  const pid_t parent = ::getpid();
  std::array<int, 2> ends{};
  const pid_t child = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? ::fork() : -1;
  if (child < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start a process");
  }
  if (child == 0) {
    work_as_child(task, ends[1], parent);
  }
  ::close(ends[1]);
  return {child, ends[0]};
}

/// Passes on the child's progress until it ends, and returns the rest of what it wrote.
std::string read_reports(int pipe, const sweep::OnProgress& report) {
  std::string unread;
  std::array<char, 4096> piece{};
  for (ssize_t count = 0;
       (count = TEMP_FAILURE_RETRY(::read(pipe, piece.data(), piece.size()))) > 0;) {
    unread.append(piece.data(), count);
    while (!unread.starts_with(kFailed) && unread.find('\n') != std::string::npos) {
      const std::size_t end = unread.find('\n');
      report({parse_unsigned(unread.substr(0, end)).value_or(0)});
      unread.erase(0, end + 1);
    }
  }
  return unread;
}

}  // namespace

sweep::RunFailure run_in_child_process(const sweep::RunTask& task,
                                       const sweep::OnProgress& report) {
  const auto [child, pipe] = start_child(task);
  const std::string rest = read_reports(pipe, report);
  ::close(pipe);
  int status = 0;
  TEMP_FAILURE_RETRY(::waitpid(child, &status, 0));
  if (rest.starts_with(kFailed)) {
    return rest.substr(1);
  }
  if (WIFSIGNALED(status)) {
    return fmt::format("its process was ended by signal {} ({})", WTERMSIG(status),
                       ::strsignal(WTERMSIG(status)));
  }
  if (WEXITSTATUS(status) != 0) {
    return fmt::format("its process ended with status {}", WEXITSTATUS(status));
  }
  return std::nullopt;
}

}  // namespace gpusim::cli
