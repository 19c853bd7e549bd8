#include "runtime/child_process.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::runtime {
namespace {

/// A signal that the parent chose to ignore, as a shell does for a background job, stays ignored.
int hold_interrupts(sigset_t& previous) {
  sigset_t held;
  sigemptyset(&held);
  for (const int signal : {SIGINT, SIGTERM}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) {
      sigaddset(&held, signal);
    }
  }
  pthread_sigmask(SIG_BLOCK, &held, &previous);
  return signalfd(-1, &held, SFD_CLOEXEC | SFD_NONBLOCK);
}

}  // namespace

Descriptor::Descriptor(int number) : number_(number) {
  if (number < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot prepare to run the program");
  }
}

Descriptor::~Descriptor() {
  close(number_);
}

Interrupts::Interrupts() : descriptor_(hold_interrupts(previous_)) {}

Interrupts::~Interrupts() {
  signal();
  pthread_sigmask(SIG_SETMASK, &previous_, nullptr);
}

int Interrupts::signal() {
  for (signalfd_siginfo taken{}; read(descriptor(), &taken, sizeof taken) > 0;) {
    signal_ = signal_ != 0 ? signal_ : static_cast<int>(taken.ssi_signo);
  }
  return signal_;
}

ChildProcess::ChildProcess(const Start& start) {
  Start texts = start;
  std::vector<char*> words;
  for (std::string& word : texts.words) {
    words.push_back(word.data());
  }
  words.push_back(nullptr);
  // Of two variables with one name, getenv finds the first.
  std::vector<char*> variables{texts.variable.data()};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    variables.push_back(*entry);
  }
  variables.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int descriptor : start.inherited) {
    posix_spawn_file_actions_adddup2(&actions, descriptor, descriptor);
  }
  if (start.output != STDOUT_FILENO) {
    posix_spawn_file_actions_adddup2(&actions, start.output, STDOUT_FILENO);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int error = posix_spawn(&process_, start.executable.c_str(), &actions, &attributes,
                                words.data(), variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw InputError(fmt::format("cannot run {}: {}", quote(start.executable.string()),
                                 std::generic_category().message(error)));
  }
}

void ChildProcess::send(int signal) const {
  if (!status_) {
    ::kill(process_, signal);
  }
}

ExitStatus ChildProcess::kill() {
  send(SIGKILL);
  return *reap(true);
}

std::optional<ExitStatus> ChildProcess::reap(bool wait) {
  while (!status_) {
    int status = 0;
    const pid_t ended = waitpid(process_, &status, wait ? 0 : WNOHANG);
    if (ended == 0) {
      break;
    }
    if (ended > 0 || errno != EINTR) {
      status_ = decode_wait_status(status);
    }
  }
  return status_;
}

}  // namespace gpusim::runtime
