#pragma once

#include <map>
#include <string>
#include <vector>

#include "runtime/messages.hpp"
#include "runtime/status.hpp"

namespace gpusim::runtime {

/// The errors that CUDA keeps: each thread's last, and the device's after a kernel has faulted.
class Errors {
 public:
  explicit Errors(Messages& messages) : messages_(messages) {}

  void set_last(Word thread, Status status) { threads_[thread].last = status; }
  /// As cudaPeekAtLastError, or with `clear` as cudaGetLastError.
  Status look_at_last(Word thread, bool clear);

  /// A <<<>>> launch has been refused. That is a warning only if the program never looks.
  void add_refused_launch(Word thread, const Origin& origin, const std::string& kernel,
                          const CudaError& error);
  void warn_of_unchecked_launches();

  /// As on a GPU, the program learns of a fault only when it next waits.
  void set_fault(Status status) { fault_ = status; }
  /// Throws CudaError if a kernel has faulted. Nearly every call fails from then on.
  void report_fault();
  Status fault() const { return fault_; }
  Status reported_fault() const { return is_reported_ ? fault_ : Status::Success; }
  /// cudaDeviceReset does not bring a faulted device back.
  void reset();

 private:
  struct RefusedLaunch {
    Origin origin;
    std::string kernel;
    std::string cause;
    Status status = Status::Success;
  };

  struct Thread {
    Status last = Status::Success;
    std::vector<RefusedLaunch> unchecked;
  };

  std::string describe(const RefusedLaunch& launch, const char* how);

  Messages& messages_;
  std::map<Word, Thread> threads_;
  Status fault_ = Status::Success;
  bool is_reported_ = false;
};

}  // namespace gpusim::runtime
