#pragma once

#include <sanitizer.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "../record_format.hpp"
#include "../request.hpp"
#include "pieces.hpp"

namespace gpusim::capture::tracer {

/// The buffer through which one context's kernels send their records. A thread empties it into
/// files for each launch while they run, and warps wait when it is full, so its size loses nothing.
class EventRing {
 public:
  EventRing(CUcontext context, Sanitizer_StreamHandle stream, std::uint64_t bytes);
  EventRing(const EventRing&) = delete;
  EventRing& operator=(const EventRing&) = delete;
  /// Leaves the memory to the context, which is ending.
  ~EventRing();

  /// Starts a launch's records, and returns its tag. Only a node of a graph gives its grid's id.
  unsigned open(std::uint64_t launch_number, std::optional<std::uint64_t> grid_in_graph,
                const record::BankSizes& banks);
  /// Has the plan's loads, and no others of the function at that address, record their values.
  void want_values(const RecordingPlan& plan, const FunctionSection& function,
                   std::uint64_t code_address, Sanitizer_StreamHandle stream);
  /// What the callbacks of the launch with that tag must be given.
  const void* userdata(unsigned tag) const {
    return device_state_ + std::min(tag, record::kGraphTag);
  }
  /// Waits for the stream, writes the last records, and returns how many pieces they all make.
  /// Throws if the kernel or a write failed.
  std::uint64_t close(unsigned tag, Sanitizer_StreamHandle stream);

 private:
  struct Output {
    std::uint64_t launch_number = 0;
    std::uint64_t pieces = 0;
    std::vector<record::Word> words;
    std::string error;
  };

  void drain_until_stopped();
  bool drain();
  void deliver();
  void flush(Output& output);

  record::RingState state_;
  char* device_state_ = nullptr;
  volatile record::Word* host_limit_ = nullptr;
  record::BankSizes* bank_sizes_ = nullptr;
  std::vector<std::uint32_t> load_map_;
  void* device_load_map_ = nullptr;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<unsigned, Output> outputs_;  ///< By tag.
  std::size_t held_words_ = 0;          ///< In all of those.
  PieceWriter pieces_;
  unsigned next_tag_ = 0;
  bool stopping_ = false;

  std::uint64_t read_ = 0;
  std::vector<record::Word> undelivered_;
  std::atomic<std::uint64_t> delivered_ = 0;
  std::thread thread_;
};

}  // namespace gpusim::capture::tracer
