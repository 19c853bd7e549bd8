#include "base/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "base/environment.hpp"
#include "base/read_text.hpp"
#include "base/temporary_folder.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> environment_of(const Command& command) {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string variable = *entry;
    const auto starts_it = [&variable](const std::string& start) {
      return variable.starts_with(start);
    };
    if (std::ranges::none_of(command.withheld, starts_it) &&
        !command.environment.contains(variable.substr(0, variable.find('=')))) {
      variables.push_back(variable);
    }
  }
  for (const auto& [name, value] : command.environment) {
    variables.push_back(fmt::format("{}={}", name, value));
  }
  return variables;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) {
    pointers.push_back(text.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

pid_t start(const Command& command) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (command.log) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, command.log->c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0666);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  }
  std::vector<std::string> words = command.words;
  std::vector<std::string> variables = environment_of(command);
  pid_t process = 0;
  const int error = posix_spawnp(&process, words.front().c_str(), &actions, nullptr,
                                 pointers_to(words).data(), pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw InputError(fmt::format("cannot run {}: {}", quote(words.front()),
                                 std::generic_category().message(error)));
  }
  return process;
}

ExitStatus wait_for(pid_t process) {
  int status = 0;
  while (waitpid(process, &status, 0) < 0) {
    if (errno != EINTR) {
      throw std::system_error(errno, std::generic_category(), "cannot wait for a program");
    }
  }
  return decode_wait_status(status);
}

}  // namespace

ExitStatus decode_wait_status(int status) {
  if (WIFSIGNALED(status)) {
    return {kStatusAfterSignal + WTERMSIG(status), WTERMSIG(status)};
  }
  return {WEXITSTATUS(status), 0};
}

ExitStatus run_command(const Command& command) {
  return wait_for(start(command));
}

ToolOutput run_tool(const std::vector<std::string>& words,
                    const std::vector<std::string>& withheld) {
  const TemporaryFolder folder;
  const Command command{.words = words, .log = folder.path() / "output", .withheld = withheld};
  const ExitStatus status = run_command(command);
  return {status.code == 0, read_text(*command.log)};
}

ExitStatus run_in_foreground(const Command& command) {
  const pid_t process = start(command);
  // The terminal interrupts both processes. This thread holds its signal back and then discards it,
  // which leaves the handlers of the program that hosts the library untouched.
  sigset_t interrupt;
  sigset_t previous;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  pthread_sigmask(SIG_BLOCK, &interrupt, &previous);
  siginfo_t ended;
  while (waitid(P_PID, process, &ended, WEXITED | WNOWAIT) < 0 && errno == EINTR) {
  }
  const timespec no_wait{};
  sigtimedwait(&interrupt, nullptr, &no_wait);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  return wait_for(process);
}

std::optional<fs::path> find_cuda_tool(const std::string& name) {
  std::string folders = environment_variable("PATH");
  const std::string home = environment_variable("CUDA_HOME");
  folders += home.empty() ? ":/usr/local/cuda/bin" : ":" + home + "/bin";
  folders += ":" + environment_variable("HOME") + "/.gpusim/cuda/bin";
  for (const std::string_view folder : split(folders, ':')) {
    const fs::path path = fs::path(folder) / name;
    if (!folder.empty() && access(path.c_str(), X_OK) == 0) {
      return path;
    }
  }
  return std::nullopt;
}

}  // namespace gpusim
