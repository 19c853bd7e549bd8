#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

namespace gpusim::toolchain {

/// Return addresses, innermost first, as the executable's file has them: less its load bias.
using Backtrace = std::span<const std::uint64_t>;

/// Tells from a backtrace where a program's own code called the runtime. Without addr2line, debug
/// information or the source, the answers are empty. Nothing is read before the first question, and
/// each address is looked up once.
class CallSites {
 public:
  explicit CallSites(const std::filesystem::path& executable);
  ~CallSites();

  /// The innermost frame outside the system's and the toolkit's headers: "app.cu:31".
  std::string where(Backtrace backtrace);
  /// What an allocation made there is stored in: "d_a", "graph.edges" or "rows[i]".
  std::string variable(Backtrace backtrace);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gpusim::toolchain
