#pragma once

#include <sys/types.h>

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "base/process.hpp"

namespace gpusim::runtime {

class Descriptor {
 public:
  /// Takes what a system call returned, and throws std::system_error if that failed.
  explicit Descriptor(int number);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int number() const { return number_; }

 private:
  int number_;
};

/// While it lives, this thread holds back SIGINT and SIGTERM and reads them from a descriptor. That
/// leaves the handlers of the program that hosts the library untouched.
class Interrupts {
 public:
  Interrupts();
  ~Interrupts();

  int descriptor() const { return descriptor_.number(); }
  /// The first signal that has come, or 0.
  int signal();

 private:
  sigset_t previous_{};
  Descriptor descriptor_;
  int signal_ = 0;
};

/// A process that does not outlive this object.
class ChildProcess {
 public:
  struct Start {
    std::filesystem::path executable;
    std::vector<std::string> words;  ///< The first is the name that it sees as its own.
    std::string variable;            ///< "NAME=VALUE", added to our environment.
    std::vector<int> inherited;      ///< Descriptors, which keep their numbers.
    int output = 1;                  ///< The descriptor that becomes its standard output.
  };

  /// Throws InputError if it cannot be started.
  explicit ChildProcess(const Start& start);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { kill(); }

  void send(int signal) const;
  /// Nothing while it runs.
  std::optional<ExitStatus> status() { return reap(false); }
  ExitStatus kill();

 private:
  std::optional<ExitStatus> reap(bool wait);

  pid_t process_ = 0;
  std::optional<ExitStatus> status_;
};

}  // namespace gpusim::runtime
