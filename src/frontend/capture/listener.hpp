#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace gpusim::capture {

/// Serves each line that the tracer adds to a file of the spool, for as long as it exists. Its lock
/// on the file tells the tracer that somebody is there. If `serve` throws it gives up the lock, so
/// that the tracer stops waiting.
class Listener {
 public:
  using Serve = std::function<void(const std::string& line)>;

  Listener(const std::filesystem::path& file, unsigned threads, Serve serve);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

 private:
  void listen(const std::stop_token& stop);
  /// Waits for a whole one; nothing once it is told to stop.
  std::optional<std::string> next_line(const std::stop_token& stop);

  Serve serve_;
  int lock_;  ///< A descriptor of the file.
  std::mutex mutex_;
  std::ifstream lines_;
  std::vector<std::jthread> threads_;
};

}  // namespace gpusim::capture
