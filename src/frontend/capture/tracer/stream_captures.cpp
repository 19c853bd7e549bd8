#include "stream_captures.hpp"

// After sanitizer.h, which brings the types that it uses.
#include <generated_cuda_meta.h>

#include <string_view>

namespace gpusim::capture::tracer {

Sanitizer_StreamHandle handle_of(CUstream stream, const Sanitizer_CallbackData& call) {
  if (stream == nullptr && std::string_view(call.functionName).ends_with("_ptsz")) {
    stream = CU_STREAM_PER_THREAD;
  }
  Sanitizer_StreamHandle handle = nullptr;
  sanitizerGetStreamHandle(call.context, stream, &handle);
  return handle;
}

void StreamCaptures::follow(const Sanitizer_CallbackData& call) {
  if (call.functionReturnValue == nullptr) {
    return;
  }
  const CUresult status = *static_cast<const CUresult*>(call.functionReturnValue);
  const std::string_view name = call.functionName;
  const std::scoped_lock lock(mutex_);
  // The variants of each call start with the same parameters.
  if (name.starts_with("cuStreamEndCapture")) {
    // A capture that was invalidated or left unjoined ends with an error.
    if (status == CUDA_SUCCESS || status == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
        status == CUDA_ERROR_STREAM_CAPTURE_UNJOINED) {
      Sanitizer_StreamHandle origin = handle_of(
          static_cast<const cuStreamEndCapture_params*>(call.functionParams)->hStream, call);
      const auto has_ended = [origin](const auto& entry) { return entry.second == origin; };
      std::erase_if(streams_, has_ended);
      std::erase_if(events_, has_ended);
    }
  } else if (status != CUDA_SUCCESS) {
    return;
  } else if (name.starts_with("cuStreamBeginCapture")) {
    Sanitizer_StreamHandle origin = handle_of(
        static_cast<const cuStreamBeginCapture_v2_params*>(call.functionParams)->hStream, call);
    streams_[origin] = origin;
  } else if (name.starts_with("cuEventRecord") && !streams_.empty()) {
    const auto& record = *static_cast<const cuEventRecord_params*>(call.functionParams);
    events_.erase(record.hEvent);
    if (const auto from = streams_.find(handle_of(record.hStream, call)); from != streams_.end()) {
      events_[record.hEvent] = from->second;
    }
  } else if (name.starts_with("cuStreamWaitEvent")) {
    const auto& wait = *static_cast<const cuStreamWaitEvent_params*>(call.functionParams);
    if (const auto from = events_.find(wait.hEvent); from != events_.end()) {
      streams_[handle_of(wait.hStream, call)] = from->second;
    }
  }
}

bool StreamCaptures::includes(Sanitizer_StreamHandle stream) const {
  const std::scoped_lock lock(mutex_);
  return streams_.contains(stream);
}

}  // namespace gpusim::capture::tracer
