#include "cli/child_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <list>
#include <system_error>

#include "base/lists.hpp"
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
  const sweep::RunFailure failure = task.simulate([&](const Progress& progress) {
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

/// A process that does one task. It is killed if it is still running when this is destroyed.
class Child {
 public:
  explicit Child(const sweep::RunTask& task) : task_(task) {
    const pid_t parent = ::getpid();
    std::array<int, 2> ends{};
    process_ = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? ::fork() : -1;
    if (process_ < 0) {
      throw std::system_error(errno, std::generic_category(), "cannot start a process");
    }
    if (process_ == 0) {
      work_as_child(task, ends[1], parent);
    }
    ::close(ends[1]);
    pipe_ = ends[0];
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (!has_ended()) {
      ::kill(process_, SIGKILL);
      reap();
    }
    ::close(pipe_);
  }

  int pipe() const { return pipe_; }
  bool has_ended() const { return process_ == 0; }

  /// Passes the child's progress, or its end, on to the task. It blocks unless the pipe is ready.
  void read_reports() {
    std::array<char, 4096> piece{};
    const ssize_t count = TEMP_FAILURE_RETRY(::read(pipe_, piece.data(), piece.size()));
    if (count <= 0) {
      task_.on_end(failure_from(reap()));
      return;
    }
    unread_.append(piece.data(), count);
    while (!unread_.starts_with(kFailed) && unread_.find('\n') != std::string::npos) {
      const std::size_t end = unread_.find('\n');
      task_.on_progress({parse_unsigned(unread_.substr(0, end)).value_or(0)});
      unread_.erase(0, end + 1);
    }
  }

 private:
  /// Waits for the process to end, and returns its status.
  int reap() {
    int status = 0;
    TEMP_FAILURE_RETRY(::waitpid(process_, &status, 0));
    process_ = 0;
    return status;
  }

  sweep::RunFailure failure_from(int status) const {
    if (unread_.starts_with(kFailed)) {
      return unread_.substr(1);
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

  const sweep::RunTask& task_;
  pid_t process_ = 0;
  int pipe_ = -1;
  std::string unread_;
};

/// Waits until some of the children have written or ended, and reads from those.
void read_from_ready(std::list<Child>& children) {
  std::vector<pollfd> pipes = transformed(
      children, [](const Child& child) { return pollfd{.fd = child.pipe(), .events = POLLIN}; });
  if (TEMP_FAILURE_RETRY(::poll(pipes.data(), pipes.size(), -1)) < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot wait for a process");
  }
  for (std::size_t place = 0; Child & child : children) {
    if (pipes[place++].revents != 0) {
      child.read_reports();
    }
  }
}

}  // namespace

void run_in_child_processes(const std::vector<sweep::RunTask>& tasks, unsigned at_once) {
  std::list<Child> children;
  for (auto next = tasks.begin(); next != tasks.end() || !children.empty();) {
    while (next != tasks.end() && children.size() < at_once) {
      children.emplace_back(*next++);
    }
    read_from_ready(children);
    children.remove_if([](const Child& child) { return child.has_ended(); });
  }
}

}  // namespace gpusim::cli
