#include "sweep/processes.hpp"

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
#include <cstring>
#include <list>
#include <system_error>
#include <utility>
#include <vector>

#include "base/text.hpp"

namespace gpusim::sweep {
namespace {

// A task writes to a pipe: a line for each report of progress, then this and a message if it threw.
constexpr char kThrew = '!';
constexpr std::chrono::milliseconds kReportInterval{100};

[[noreturn]] void fail_to(const std::string& action) {
  throw std::system_error(errno, std::generic_category(), "cannot " + action);
}

void tell_parent(int pipe, const std::string& text) {
  if (::write(pipe, text.data(), text.size()) < 0) {
    ::_exit(1);
  }
}

/// Leaves by _exit, since the buffers and files that it inherited are the parent's to finish.
[[noreturn]] void work_as_child(const Tasks& tasks, std::size_t task, int pipe, pid_t parent) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) {
    ::_exit(1);
  }
  auto next_report = std::chrono::steady_clock::now();
  try {
    tasks.work(task, [&](std::uint64_t done) {
      if (const auto now = std::chrono::steady_clock::now(); now >= next_report) {
        next_report = now + kReportInterval;
        tell_parent(pipe, fmt::format("{}\n", done));
      }
    });
    ::_exit(0);
  } catch (const std::bad_alloc&) {
    tell_parent(pipe, fmt::format("{}out of memory", kThrew));
  } catch (const std::exception& error) {
    tell_parent(pipe, fmt::format("{}{}", kThrew, error.what()));
  } catch (...) {
    tell_parent(pipe, fmt::format("{}it threw something that is no std::exception", kThrew));
  }
  ::_exit(1);
}

class Child {
 public:
  Child(const Tasks& tasks, std::size_t task) : tasks_(tasks), task_(task) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
      fail_to("make a pipe");
    }
    const pid_t parent = ::getpid();
    process_ = ::fork();
    if (process_ == 0) {
      work_as_child(tasks, task, ends[1], parent);
    }
    ::close(ends[1]);
    pipe_ = ends[0];
    if (process_ < 0) {
      ::close(pipe_);
      fail_to("start a process");
    }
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

  /// Passes on what the pipe has ready.
  void listen() {
    std::array<char, 4096> piece{};
    const ssize_t count = ::read(pipe_, piece.data(), piece.size());
    if (count > 0) {
      unread_.append(piece.data(), count);
      pass_on_progress();
    } else if (count == 0) {
      tasks_.on_end(task_, failure_from(reap()));
    } else if (errno != EINTR) {
      fail_to("hear from a process");
    }
  }

 private:
  void pass_on_progress() {
    while (!unread_.starts_with(kThrew) && unread_.find('\n') != std::string::npos) {
      const std::size_t end = unread_.find('\n');
      tasks_.on_progress(task_, parse_unsigned(unread_.substr(0, end)).value_or(0));
      unread_.erase(0, end + 1);
    }
  }

  int reap() {
    const pid_t process = std::exchange(process_, 0);
    int status = 0;
    while (::waitpid(process, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
  }

  std::optional<std::string> failure_from(int status) const {
    if (unread_.starts_with(kThrew)) {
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

  const Tasks& tasks_;
  std::size_t task_;
  pid_t process_ = 0;
  int pipe_ = -1;
  std::string unread_;
};

void listen_to_any(std::list<Child>& children) {
  std::vector<pollfd> pipes;
  for (const Child& child : children) {
    pipes.push_back({.fd = child.pipe(), .events = POLLIN});
  }
  if (::poll(pipes.data(), pipes.size(), -1) < 0 && errno != EINTR) {
    fail_to("wait for a process");
  }
  auto pipe = pipes.begin();
  for (Child& child : children) {
    if ((pipe++)->revents != 0) {
      child.listen();
    }
  }
}

}  // namespace

void run_in_processes(const Tasks& tasks, unsigned at_once) {
  std::list<Child> children;
  for (std::size_t next = 0; next < tasks.count || !children.empty();) {
    if (next < tasks.count && children.size() < at_once) {
      children.emplace_back(tasks, next++);
    } else {
      listen_to_any(children);
      children.remove_if([](const Child& child) { return child.has_ended(); });
    }
  }
}

}  // namespace gpusim::sweep
