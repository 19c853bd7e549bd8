#pragma once

#include <sanitizer.h>

#include <map>
#include <mutex>

namespace gpusim::capture::tracer {

/// Follows which streams are being captured into graphs. Their launches do not run, and waiting for
/// one is an error that ends its capture. Any thread may call it.
class StreamCaptures {
 public:
  /// Call it as each call of the driver returns.
  void follow(const Sanitizer_CallbackData& call);
  bool includes(Sanitizer_StreamHandle stream) const;

 private:
  mutable std::mutex mutex_;
  // The streams and the events of each capture, each with the stream at which that began.
  std::map<Sanitizer_StreamHandle, Sanitizer_StreamHandle> streams_;
  std::map<CUevent, Sanitizer_StreamHandle> events_;
};

/// For a stream among a call's parameters. Null if there is no such stream.
Sanitizer_StreamHandle handle_of(CUstream stream, const Sanitizer_CallbackData& call);

}  // namespace gpusim::capture::tracer
