#include "runtime/work.hpp"

#include "runtime/device.hpp"

namespace gpusim::runtime {
namespace {

bool is_in_device_memory(const Allocation& allocation) {
  return allocation.kind == MemoryKind::Device || allocation.kind == MemoryKind::Managed;
}

struct WorkExecutor {
  Device& device;
  Stream& stream;
  const Origin& origin;

  bool has_faulted() const { return device.errors.fault() != Status::Success; }

  /// A graph may outlive the memory that its nodes name.
  const Allocation& allocation_at(Word pointer) const {
    const Allocation* const allocation = device.allocations.find(pointer);
    require(allocation != nullptr);
    return *allocation;
  }

  void operator()(const KernelWork& work) const {
    if (!has_faulted()) {
      run_kernel(device, stream, work, origin);
    }
  }

  void operator()(const CopyWork& work) const {
    if (!has_faulted()) {
      run_copy(device, stream, work);
    }
  }

  void operator()(const MemsetWork& work) const {
    if (!has_faulted()) {
      run_memset(device, stream, work);
    }
  }

  void operator()(const PrefetchWork& work) const {
    const ptx::Buffer& buffer = *allocation_at(work.pointer).buffer;
    if (!has_faulted()) {
      device.recorder.add_transfer(
          stream,
          {.kind = Event::Kind::Prefetch,
           .direction = work.to_device ? CopyDirection::HostToDevice : CopyDirection::DeviceToHost,
           .address = buffer.traced_start + (work.pointer - buffer.start),
           .bytes = work.bytes});
    }
  }

  void operator()(const HostWork& work) const {
    device.end_progress();
    device.messages.deliver_output();
    if (!has_faulted() || work.callback_stream) {
      device.program.run(work.function, work.data, work.callback_stream, device.errors.fault());
    }
  }

  void operator()(const AllocateWork& work) const {
    if (const Allocation& allocation = allocation_at(work.pointer);
        is_in_device_memory(allocation)) {
      device.recorder.add({.kind = Event::Kind::Allocate,
                           .address = allocation.buffer->traced_start,
                           .bytes = allocation.buffer->size,
                           .managed = allocation.kind == MemoryKind::Managed,
                           .name = allocation.buffer->name});
    }
  }

  void operator()(const FreeWork& work) const {
    const Allocation& allocation = allocation_at(work.pointer);
    if (allocation.free_instead) {
      allocation.free_instead();
      return;
    }
    if (is_in_device_memory(allocation)) {
      device.recorder.add({.kind = Event::Kind::Free, .address = allocation.buffer->traced_start});
    }
    std::string where = device.messages.place(origin);
    if (!where.empty() && origin.api.find("Free") == std::string::npos) {
      where += " by " + origin.api;
    }
    device.allocations.release(allocation, where);
  }

  /// Each record has a marker of its own, so that the time of an earlier one can still be found.
  void operator()(const RecordWork& work) const {
    Recorder& recorder = device.recorder;
    CudaEvent& event = *work.event;
    event.is_recorded = true;
    event.is_awaited = false;
    event.marker = recorder.is_in_range() ? recorder.fresh_marker() : 0;
    event.untraced_launches = recorder.untraced_launches();
    recorder.add_order(
        {.kind = Event::Kind::Record, .stream = stream.number, .marker = event.marker});
  }

  void operator()(const WaitWork& work) const {
    if (work.event->marker != 0) {
      device.recorder.add_order(
          {.kind = Event::Kind::Wait, .stream = stream.number, .marker = work.event->marker});
    }
  }
};

}  // namespace

void submit(Device& device, Stream& stream, const Work& work) {
  if (device.capture == nullptr || !device.capture->take(stream, work)) {
    execute(device, stream, work);
  }
}

void execute(Device& device, Stream& stream, const Work& work) {
  std::visit(WorkExecutor{device, stream, work.origin}, work.what);
}

}  // namespace gpusim::runtime
