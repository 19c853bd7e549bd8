#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gpusim::toolchain {

struct SourceFrame {
  std::string function;
  std::string file;
  std::uint32_t line = 0;  ///< 0 if unknown.
};

/// One addr2line process, which reads the debug information once and then answers every question.
class Symbolizer {
 public:
  explicit Symbolizer(const std::filesystem::path& executable);
  Symbolizer(const Symbolizer&) = delete;
  Symbolizer& operator=(const Symbolizer&) = delete;
  ~Symbolizer();

  /// The function at the address, and then those that it was inlined into. Empty with no such tool.
  std::vector<SourceFrame> frames_at(std::uint64_t address);

 private:
  std::optional<std::string> read_line();

  pid_t process_ = 0;
  int socket_ = -1;
  std::string unread_;
};

}  // namespace gpusim::toolchain
