// The functions that the CUDA runtime gives a kernel: printf and assert.
#pragma once

#include <iosfwd>
#include <string>

#include "emulate/execute/context.hpp"

namespace gpusim::ptx {

/// Takes what a kernel prints, up to the size of CUDA's own buffer.
class Console {
 public:
  static constexpr std::size_t kMostBytes = std::size_t{1} << 20;

  explicit Console(std::ostream* stream) : stream_(stream) {}

  void print(const std::string& text);
  bool overflowed() const { return bytes_ > kMostBytes; }

 private:
  std::ostream* stream_;  ///< May be null.
  std::size_t bytes_ = 0;
};

/// Runs it for each lane of the context, whose innermost frame holds its parameters. Throws Fault.
void run_builtin(const Function& function, Context& context, Console& console);

}  // namespace gpusim::ptx
