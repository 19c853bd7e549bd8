#pragma once

#include <map>
#include <memory>
#include <string>

#include "runtime/call.hpp"
#include "runtime/handles.hpp"

namespace gpusim::runtime {

/// A branch of a graph is a copy of the launch's stream, with a number of its own.
struct Stream {
  Word number = 0;  ///< In the trace; 0 for the legacy default stream.
  bool non_blocking = false;
  std::int32_t priority = 0;
  std::map<int, std::string> attributes;  ///< The bytes of those that have no effect here.

  // What the trace has said of it so far.
  std::int32_t traced_priority = 0;
  bool ends_in_kernel = false;  ///< Whether its last work is a traced kernel, and so a primary.
};

struct CudaEvent {
  bool has_timing = true;
  bool is_recorded = false;
  // Of its last record.
  Word marker = 0;  ///< 0 if the trace leaves the record out.
  Word untraced_launches = 0;
  bool is_awaited = false;  ///< Whether the trace has the host wait for it.
};

class Streams {
 public:
  /// `least_number` is that of the most urgent priority.
  explicit Streams(std::int32_t least_number) : greatest_priority_(least_number) {}

  Handle create(bool non_blocking, std::int32_t priority);
  void destroy(Handle handle) { created_.erase(handle); }
  /// Also takes 0, cudaStreamLegacy and cudaStreamPerThread.
  Stream& find(const Call& call, Handle handle);
  Stream& legacy() { return legacy_; }
  Word fresh_number() { return ++last_number_; }
  std::int32_t greatest_priority() const { return greatest_priority_; }
  /// The nearest priority that the device has.
  std::int32_t clamp(std::int32_t priority) const;
  void clear();

  Handles<CudaEvent> events;

 private:
  std::int32_t greatest_priority_;
  Word last_number_ = 0;
  Stream legacy_;
  std::map<Word, Stream> per_thread_;
  Handles<Stream> created_;
};

/// Lets a handler take a Stream& for a cudaStream_t.
template <>
struct Argument<Stream> {
  static Stream& read(Call& call);
};

/// Lets a handler take a std::shared_ptr<CudaEvent> for a cudaEvent_t.
template <>
struct Argument<std::shared_ptr<CudaEvent>> {
  static std::shared_ptr<CudaEvent> read(Call& call);
};

}  // namespace gpusim::runtime
