// Streams, events and host functions.
#include <algorithm>

#include "runtime/areas.hpp"
#include "runtime/device.hpp"

namespace gpusim::runtime {
namespace {

using SharedEvent = std::shared_ptr<CudaEvent>;

void create_stream(Call& call, Out<Handle> stream, unsigned flags, std::int32_t priority) {
  require(flags <= 1);
  Streams& streams = call.device.streams;
  const Handle created = streams.create(flags == 1, priority);
  if (flags == 1) {
    call.device.recorder.add(
        {.kind = Event::Kind::NonBlocking, .stream = streams.find(call, created).number});
  }
  stream = created;
}

void destroy_stream(Call& call, Handle stream) {
  Device& device = call.device;
  if (device.capture != nullptr) {
    device.capture->forget(device.streams.find(call, stream));
  }
  device.streams.destroy(stream);
}

void describe_stream(Call& /*call*/, Stream& stream, OptionalOut<unsigned> flags,
                     OptionalOut<std::int32_t> priority, OptionalOut<Word> id) {
  flags = stream.non_blocking ? 1 : 0;
  priority = stream.priority;
  id = stream.number + 1;
}

void set_stream_priority(Call& call, Stream& stream, std::int32_t priority) {
  stream.priority = call.device.streams.clamp(priority);
}

void get_priority_range(Call& call, OptionalOut<int> least, OptionalOut<int> greatest) {
  least = 0;
  greatest = call.device.streams.greatest_priority();
}

void set_stream_attribute(Call& /*call*/, Stream& stream, int attribute, const std::string& value) {
  stream.attributes[attribute] = value;
}

void get_stream_attribute(Call& call, Stream& stream, int attribute, protocol::Range target) {
  require(target.address != 0 && target.bytes <= protocol::kWindowBytes);
  const std::string& value = stream.attributes[attribute];
  std::vector<std::uint8_t> bytes(value.begin(), value.end());
  bytes.resize(target.bytes);
  call.program.write(target.address, bytes);
}

void copy_stream_attributes(Call& /*call*/, Stream& to, Stream& from) {
  to.attributes = from.attributes;
  to.priority = from.priority;
}

void synchronize_stream(Call& call, Stream& stream) {
  call.device.synchronize(stream);
}

void launch_host_function(Call& call, Stream& stream, Word function, Word data) {
  require(function != 0);
  submit(call.device, stream, {HostWork{function, data}, call.origin});
}

void add_stream_callback(Call& call, Handle stream, Word function, Word data, unsigned flags) {
  require(function != 0 && flags == 0);
  submit(call.device, call.device.streams.find(call, stream),
         {HostWork{function, data, stream}, call.origin});
}

void create_event(Call& call, Out<Handle> event, unsigned flags) {
  constexpr unsigned kDisableTiming = 2;
  constexpr unsigned kInterprocess = 4;
  const bool has_timing = (flags & kDisableTiming) == 0;
  require(flags < 2 * kInterprocess && (flags < kInterprocess || !has_timing));
  event = call.device.streams.events.add(
      std::make_shared<CudaEvent>(CudaEvent{.has_timing = has_timing}));
}

void destroy_event(Call& call, Handle event) {
  call.device.streams.events.erase(event);
}

void record_event(Call& call, const SharedEvent& event, Stream& stream, unsigned flags) {
  require(flags <= 1);
  submit(call.device, stream, {RecordWork{event, flags == 1}, call.origin});
}

void wait_for_event(Call& call, Stream& stream, const SharedEvent& event, unsigned flags) {
  require(flags <= 1);
  submit(call.device, stream, {WaitWork{event, flags == 1}, call.origin});
}

void synchronize_event(Call& call, const SharedEvent& event) {
  call.device.await(nullptr, event.get());
  if (event->marker != 0) {
    call.device.recorder.add_order(
        {.kind = Event::Kind::SynchronizeMarker, .marker = event->marker});
    event->is_awaited = true;
  }
}

/// Where a GPU might answer cudaErrorNotReady, this waits.
void get_elapsed_time(Call& call, Out<float> milliseconds, const SharedEvent& start,
                      const SharedEvent& stop) {
  constexpr double kMicrosecondsInOne = 1000;
  Device& device = call.device;
  for (const SharedEvent& event : {start, stop}) {
    device.await(nullptr, event.get());
    if (!event->has_timing || !event->is_recorded) {
      throw CudaError(Status::InvalidResourceHandle,
                      event->has_timing ? "is given an event that was never recorded"
                                        : "is given an event made with cudaEventDisableTiming");
    }
  }
  const bool is_traced = start->marker != 0 && stop->marker != 0;
  if (!is_traced || start->untraced_launches != stop->untraced_launches) {
    device.messages.warn(
        "cudaEventElapsedTime counts only what is traced, so the program's own timings are too "
        "short");
  }
  if (!is_traced) {
    milliseconds = 0;
    return;
  }
  if (!stop->is_awaited) {
    synchronize_event(call, stop);
  }
  milliseconds = static_cast<float>(
      device.stopwatch.microseconds_between(device.recorder.writer(), start->marker, stop->marker) /
      kMicrosecondsInOne);
}

}  // namespace

void add_stream_calls(Api& api) {
  api.add("create stream", create_stream);
  api.add("destroy stream", destroy_stream);
  api.add("stream facts", describe_stream);
  api.add("set stream priority", set_stream_priority);
  api.add("priority range", get_priority_range);
  api.add("set stream attribute", set_stream_attribute);
  api.add("get stream attribute", get_stream_attribute);
  api.add("copy stream attributes", copy_stream_attributes);
  api.add("synchronize stream", synchronize_stream);
  api.add("host function", launch_host_function);
  api.add("stream callback", add_stream_callback);
  api.add("create event", create_event);
  api.add("destroy event", destroy_event);
  api.add("record event", record_event);
  api.add("wait for event", wait_for_event);
  api.add("synchronize event", synchronize_event);
  api.add("elapsed time", get_elapsed_time);
}

}  // namespace gpusim::runtime
