// Copies, memsets and symbols.
#include "runtime/areas.hpp"
#include "runtime/device.hpp"

namespace gpusim::runtime {
namespace {

CopyWork checked_copy(Call& call, const protocol::CopyRequest& request) {
  const CopyWork work = copy_work(call.device, request);
  warn_of_direction(call, request.kind, work);
  return work;
}

void copy_and_wait(Call& call, const protocol::CopyRequest& request, Stream& stream) {
  Device& device = call.device;
  const CopyWork work = checked_copy(call, request);
  const bool waits = involves_host(device, work);
  if (waits) {
    device.await(&stream);
  }
  submit(device, stream, {work, call.origin});
  if (waits) {
    device.synchronize(stream);
  }
}

void copy_in_stream(Call& call, const protocol::CopyRequest& request, Stream& stream) {
  submit(call.device, stream, {checked_copy(call, request), call.origin});
}

void set_memory(Call& call, const protocol::MemsetRequest& request, Stream& stream) {
  submit(call.device, stream, {memset_work(call.device, request), call.origin});
}

void get_symbol_address(Call& call, Out<Word> address, Word host) {
  address = call.device.address_of(call.device.modules.symbol(host));
}

void get_symbol_size(Call& call, Out<Word> size, Word host) {
  size = call.device.variable(call.device.modules.symbol(host)).size;
}

}  // namespace

void add_copy_calls(Api& api) {
  api.add("copy", copy_and_wait);
  api.add("copy async", copy_in_stream);
  api.add("memset", set_memory);
  api.add("symbol address", get_symbol_address);
  api.add("symbol size", get_symbol_size);
}

}  // namespace gpusim::runtime
