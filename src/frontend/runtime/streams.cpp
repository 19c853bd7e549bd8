#include "runtime/streams.hpp"

#include <algorithm>

#include "runtime/device.hpp"

namespace gpusim::runtime {
namespace {

constexpr Handle kLegacyStream = 1;
constexpr Handle kPerThreadStream = 2;

}  // namespace

Handle Streams::create(bool non_blocking, std::int32_t priority) {
  return created_.add(std::make_shared<Stream>(
      Stream{.number = fresh_number(), .non_blocking = non_blocking, .priority = clamp(priority)}));
}

Stream& Streams::find(const Call& call, Handle handle) {
  if (handle == kPerThreadStream || (handle == 0 && call.per_thread_stream)) {
    const auto [own, is_new] = per_thread_.try_emplace(call.thread);
    if (is_new) {
      own->second.number = fresh_number();
    }
    return own->second;
  }
  if (handle == 0 || handle == kLegacyStream) {
    return legacy_;
  }
  if (!created_.contains(handle)) {
    throw CudaError(Status::InvalidResourceHandle,
                    "is given a stream that was never created, or has been destroyed");
  }
  return created_.at(handle);
}

std::int32_t Streams::clamp(std::int32_t priority) const {
  return std::clamp(priority, greatest_priority_, 0);
}

void Streams::clear() {
  events.clear();
  created_.clear();
  per_thread_.clear();
}

Stream& Argument<Stream>::read(Call& call) {
  return call.device.streams.find(call, Argument<Handle>::read(call));
}

std::shared_ptr<CudaEvent> Argument<std::shared_ptr<CudaEvent>>::read(Call& call) {
  return call.device.streams.events.share(Argument<Handle>::read(call));
}

}  // namespace gpusim::runtime
