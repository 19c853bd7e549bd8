// Each area of the API has a file of handlers here, a file in client/, and a stand-in header.
#pragma once

#include "runtime/call.hpp"

namespace gpusim::runtime {

void add_array_calls(Api& api);
void add_copy_calls(Api& api);
void add_device_calls(Api& api);
void add_driver_calls(Api& api);
void add_graph_calls(Api& api);
void add_kernel_calls(Api& api);
void add_memory_calls(Api& api);
void add_pool_calls(Api& api);
void add_stream_calls(Api& api);
void add_tensor_map_calls(Api& api);
void add_texture_calls(Api& api);
void add_virtual_memory_calls(Api& api);

inline Api whole_api() {
  Api api;
  add_array_calls(api);
  add_copy_calls(api);
  add_device_calls(api);
  add_driver_calls(api);
  add_graph_calls(api);
  add_kernel_calls(api);
  add_memory_calls(api);
  add_pool_calls(api);
  add_stream_calls(api);
  add_tensor_map_calls(api);
  add_texture_calls(api);
  add_virtual_memory_calls(api);
  return api;
}

}  // namespace gpusim::runtime
