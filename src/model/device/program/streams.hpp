#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "device/program/schedule.hpp"

namespace gpusim {

/// CUDA's stream ordering: turns the host's calls into a dependence graph of tasks.
/// Stream 0 is the legacy default stream.
class Streams {
 public:
  /// Puts work, or a mere point in time, at the end of a stream.
  TaskId enqueue(std::uint64_t stream, const std::optional<Work>& work = {});
  void make_non_blocking(std::uint64_t stream) { non_blocking_.insert(stream); }
  void record(std::uint64_t marker, std::uint64_t stream) { markers_[marker] = enqueue(stream); }

  // These two wait for the marker's latest record so far. With none they return false.
  bool wait(std::uint64_t marker, std::uint64_t stream);
  bool synchronize_marker(std::uint64_t marker);
  void synchronize_stream(std::uint64_t stream) { host_ = enqueue(stream); }
  void synchronize_device();

  const std::vector<Task>& tasks() const { return tasks_; }

 private:
  static constexpr TaskId kProgramStart = 0;

  TaskId add(Task task);

  std::vector<Task> tasks_{Task{}};
  /// What the host last waited for, which all that it asks for afterwards must follow.
  TaskId host_ = kProgramStart;
  std::map<std::uint64_t, TaskId> last_;  ///< By stream, since the device was last synchronised.
  std::set<std::uint64_t> ahead_of_default_;  ///< Blocking streams used since the default one was.
  std::set<std::uint64_t> non_blocking_;
  std::map<std::uint64_t, TaskId> markers_;
};

}  // namespace gpusim
