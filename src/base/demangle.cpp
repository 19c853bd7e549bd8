// A mangled name can refer back to its own parts, so a few hundred bytes can stand for terabytes.
// The C++ library's demangler takes no limit and cannot be stopped. A name that might be such a one
// is therefore tried in a child process first.

#include <cxxabi.h>
#include <fcntl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "base/text.hpp"

namespace gpusim {
namespace {

/// Several times the longest of CUTLASS, Thrust and PyTorch.
constexpr std::size_t kLongestDemangled = std::size_t{64} << 10;
/// Of the processor's time. A name of the longest length takes a hundredth of this.
constexpr suseconds_t kTrialMicroseconds = 100'000;
constexpr std::size_t kMostRememberedTrials = 4096;

/// The name itself if it is malformed, or too long once it is demangled.
std::string demangle_here(const std::string& name) {
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  const std::string_view text = plain ? plain.get() : "";
  return text.empty() || text.size() > kLongestDemangled ? name : std::string(text);
}

/// Counts what reads as "S_", "S1A_" or "T0_", even inside an identifier.
unsigned count_references(std::string_view name) {
  unsigned count = 0;
  bool started = false;
  for (const char character : name) {
    count += started && character == '_' ? 1 : 0;
    const bool continues = is_digit(character) || (character >= 'A' && character <= 'Z');
    started = character == 'S' || character == 'T' || (started && continues);
  }
  return count;
}

/// A reference can double a name. In the expansion of a pack it can multiply it by the pack's size.
bool could_explode(std::string_view name) {
  const bool may_expand_packs =
      name.find("Dp") != std::string_view::npos || name.find("sp") != std::string_view::npos;
  return count_references(name) > (may_expand_packs ? 2 : 8);
}

/// Writes a byte to `verdict` if it finishes in time.
[[noreturn]] void run_trial(const std::string& name, int verdict) {
  sigset_t timer_signal;
  sigemptyset(&timer_signal);
  sigaddset(&timer_signal, SIGVTALRM);
  sigprocmask(SIG_UNBLOCK, &timer_signal, nullptr);
  static_cast<void>(std::signal(SIGVTALRM, SIG_DFL));
  const itimerval limit{.it_value = {.tv_usec = kTrialMicroseconds}};
  setitimer(ITIMER_VIRTUAL, &limit, nullptr);
  const bool passed = demangle_here(name) != name && ::write(verdict, "y", 1) == 1;
  _exit(passed ? EXIT_SUCCESS : EXIT_FAILURE);
}

/// The verdict comes through a pipe, since a host program may reap its children itself.
bool passes_trial(const std::string& name) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) {
    return false;
  }
  const pid_t child = ::fork();
  if (child == 0) {
    run_trial(name, ends[1]);
  }
  while (child > 0 && ::waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  char verdict = 0;
  const bool passed = ::read(ends[0], &verdict, 1) == 1;
  ::close(ends[0]);
  ::close(ends[1]);
  return passed;
}

/// A program launches the same few kernels over and over, so each is tried once.
bool is_safe_to_demangle(const std::string& name) {
  static std::mutex mutex;
  static std::unordered_map<std::string, bool> trials;
  const std::scoped_lock lock(mutex);
  if (const auto found = trials.find(name); found != trials.end()) {
    return found->second;
  }
  if (trials.size() == kMostRememberedTrials) {
    trials.clear();
  }
  return trials[name] = passes_trial(name);
}

}  // namespace

std::string demangle(const std::string& name) {
  // Without the prefix, a kernel named "f" would come back as the type "float".
  if (!name.starts_with("_Z") || (could_explode(name) && !is_safe_to_demangle(name))) {
    return name;
  }
  return demangle_here(name);
}

}  // namespace gpusim
