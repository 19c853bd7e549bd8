// The device's properties, limits and settings, errors, and the profiler's range.
#include <fmt/core.h>

#include <array>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "runtime/areas.hpp"
#include "runtime/device.hpp"

namespace gpusim::runtime {
namespace {

/// As cudaLimit.
enum Limit : unsigned { MallocHeapSize = 2, DevRuntimeSyncDepth, LimitCount = 7 };

/// But for the heap's size, the program can only read these back.
struct DeviceSettings {
  std::array<Word, LimitCount> limits{1024, 8'650'752, 0, 0, 2048, 64, 0};
  std::map<std::string, unsigned> others;
};

void require_device(int device) {
  require(device == 0, Status::InvalidDevice);
}

void describe_device(Call& call, Out<protocol::DeviceFacts> facts, int device) {
  require_device(device);
  facts = call.device.facts;
}

void get_device_attribute(Call& call, Out<int> value, int attribute, int device) {
  require_device(device);
  require(attribute > 0 && attribute < protocol::kAttributeCount);
  value = call.device.facts.attributes[attribute];
}

void set_device(Call& /*call*/, int device) {
  if (device != 0) {
    throw CudaError(Status::InvalidDevice,
                    fmt::format("asks for device {}, and gpusim has only device 0", device));
  }
}

void check_limit(unsigned limit) {
  require(limit < LimitCount);
  require(limit != DevRuntimeSyncDepth, Status::UnsupportedLimit);
}

void get_limit(Call& call, Out<Word> value, unsigned limit) {
  check_limit(limit);
  value = limit == MallocHeapSize ? call.device.memory.heap.limit()
                                  : call.device.part<DeviceSettings>().limits.at(limit);
}

void set_limit(Call& call, unsigned limit, Word value) {
  check_limit(limit);
  if (limit == MallocHeapSize) {
    require(value <= call.device.allocations.free_bytes(), Status::MemoryAllocation);
    call.device.memory.heap.set_limit(value);
  }
  call.device.part<DeviceSettings>().limits.at(limit) = value;
}

void get_setting(Call& call, const std::string& name, Out<unsigned> value) {
  value = call.device.part<DeviceSettings>().others[name];
}

void set_setting(Call& call, const std::string& name, unsigned value, unsigned most) {
  require(value <= most);
  call.device.part<DeviceSettings>().others[name] = value;
}

void synchronize_device(Call& call) {
  call.device.synchronize();
}

void reset_device(Call& call) {
  call.device.reset(call.origin);
}

void set_profiler_range(Call& call, bool inside) {
  call.device.recorder.set_profiler_range(inside);
}

void get_last_error(Call& call, Out<Status> last, bool clear) {
  last = call.device.errors.look_at_last(call.thread, clear);
}

void fail_with(Call& /*call*/, Status status) {
  throw CudaError(status);
}

void refuse_function(Call& call, std::string name) {
  if (name.ends_with("_v2")) {
    name.resize(name.size() - 3);
  }
  throw InputError(call.device.messages.at(
      call.origin, fmt::format("the program calls {}, which gpusim's runtime does not have; "
                               "'gpusim capture' records such a program on a GPU",
                               quote(demangle(name)))));
}

}  // namespace

void add_device_calls(Api& api) {
  using enum Api::AfterFault;
  api.add("device facts", describe_device, Works);
  api.add("device attribute", get_device_attribute, Works);
  api.add("set device", set_device, Works);
  api.add("get limit", get_limit);
  api.add("set limit", set_limit);
  api.add("get setting", get_setting);
  api.add("set setting", set_setting);
  api.add("synchronize", synchronize_device);
  api.add("reset", reset_device, Works);
  api.add("profiler range", set_profiler_range);
  api.add("last error", get_last_error, Works);
  api.add("fail", fail_with, Works);
  api.add("refuse", refuse_function, Works);
}

}  // namespace gpusim::runtime
