// The registration of device code, launches, and what can be asked about a kernel.
#include <algorithm>

#include "base/kernel_name.hpp"
#include "runtime/areas.hpp"
#include "runtime/clusters.hpp"
#include "runtime/device.hpp"
#include "runtime/device_facts.hpp"

namespace gpusim::runtime {
namespace {

/// As cudaFuncAttribute.
enum FunctionAttribute : int {
  MaxDynamicSharedMemorySize = 8,
  PreferredSharedMemoryCarveout,
  RequiredClusterWidth = 11,
  RequiredClusterHeight,
  RequiredClusterDepth,
  NonPortableClusterSizeAllowed
};

void register_module(Call& call, Out<Handle> module, std::string image) {
  module = call.device.modules.add(std::move(image));
}

void register_function(Call& call, Handle module, Word host, const std::string& name) {
  call.device.modules.add_function(module, name, host);
}

void register_variable(Call& call, Handle module, Word host, const std::string& name) {
  call.device.modules.add_symbol(module, name, host);
}

/// nvcc's host code reaches such a variable through `pointer`. clang's uses a copy of its own, at
/// `mirrored`.
void register_managed_variable(Call& call, Handle module, const std::string& name,
                               OptionalOut<Word> pointer, Word mirrored) {
  Device& device = call.device;
  ptx::Buffer& variable = device.variable({device.modules.at(module), name});
  device.allocations.manage(variable, mirrored);
  const Word host = mirrored != 0 ? mirrored : variable.start;
  device.modules.add_symbol(module, name, host);
  device.managed_symbols.push_back(host);
  pointer = variable.start;
}

void launch_kernel(Call& call, const protocol::LaunchRequest& request, Handle stream) {
  Device& device = call.device;
  try {
    submit(device, device.streams.find(call, stream), {kernel_work(call, request), call.origin});
  } catch (const CudaError& error) {
    if (!request.by_chevrons || *error.what() == '\0') {
      throw;
    }
    const std::string kernel = short_kernel_name(device.modules.function(request.function).name);
    device.errors.add_refused_launch(call.thread, call.origin, kernel, error);
    throw CudaError(error.status);
  }
}

void describe_function(Call& call, Out<protocol::FunctionFacts> facts, Function& function) {
  const GpuConfig& gpu = call.device.gpu;
  const ptx::KernelTraits& traits = function.traits();
  const Word bound =
      traits.required_threads ? traits.required_threads->volume() : traits.most_threads;
  const Word most_threads = std::min<Word>(most_threads_by_registers(function, gpu),
                                           bound != 0 ? bound : kMostBlockThreads);
  const Dim3 cluster = function.required_cluster().value_or(Dim3{0, 0, 0});
  facts = {.static_shared_bytes = traits.static_shared_bytes,
           .constant_bytes = traits.constant_bytes,
           .local_bytes = traits.local_bytes,
           .most_threads = static_cast<std::int32_t>(most_threads),
           .registers = static_cast<std::int32_t>(traits.registers),
           .architecture = static_cast<std::int32_t>(traits.architecture),
           .most_dynamic_shared_bytes =
               static_cast<std::int32_t>(most_dynamic_shared_bytes(function, gpu)),
           .carve_out = function.carve_out,
           .required_cluster = {cluster.x, cluster.y, cluster.z},
           .allows_large_clusters = function.allows_large_clusters};
}

void get_function_name(Call& call, Function& function, Out<Word> size, Word target) {
  size = function.name.size() + 1;
  if (target != 0) {
    call.program.write(target, std::vector(function.name.c_str(),
                                           function.name.c_str() + function.name.size() + 1));
  }
}

void set_function_attribute(Call& call, Function& function, int attribute, int value) {
  constexpr int kLastAttribute = 15;
  constexpr int kWholeCarveOut = 100;
  require(attribute >= MaxDynamicSharedMemorySize && attribute <= kLastAttribute);
  if (attribute == MaxDynamicSharedMemorySize) {
    require(value >= 0 && Word{function.traits().static_shared_bytes} + value <=
                              opt_in_shared_limit(call.device.gpu));
    function.most_dynamic_shared_bytes = value;
  } else if (attribute == PreferredSharedMemoryCarveout) {
    require(value >= -1 && value <= kWholeCarveOut);
    function.carve_out = value;
  } else if (attribute >= RequiredClusterWidth && attribute <= RequiredClusterDepth) {
    require(value >= 0 && !function.traits().required_cluster);
    Dim3& cluster = function.cluster;
    *std::array{&cluster.x, &cluster.y, &cluster.z}[attribute - RequiredClusterWidth] = value;
  } else if (attribute == NonPortableClusterSizeAllowed) {
    function.allows_large_clusters = value != 0;
  }
}

void get_occupancy(Call& call, Out<int> blocks, Function& function, int threads,
                   Word shared_bytes) {
  require(threads > 0);
  blocks = static_cast<int>(blocks_per_sm(function, threads, shared_bytes, call.device.gpu));
}

void get_resident_clusters(Call& call, Out<int> clusters, const protocol::LaunchRequest& request) {
  const Function& function = call.device.modules.function(request.function);
  const ptx::Geometry geometry = geometry_of(request, function);
  require(geometry.block.volume() > 0);
  check_clusters(function, geometry, call.device.gpu);
  clusters = geometry.cluster
                 ? static_cast<int>(resident_clusters(function, geometry, call.device.gpu))
                 : 0;
}

void get_largest_cluster(Call& call, Out<int> blocks, const protocol::LaunchRequest& request) {
  const Function& function = call.device.modules.function(request.function);
  ptx::Geometry geometry = geometry_of(request, function);
  require(geometry.block.volume() > 0);
  Dim3& size = geometry.cluster.emplace(
      function.required_cluster().value_or(Dim3{largest_cluster(function)}));
  while (size.x > 0 && resident_clusters(function, geometry, call.device.gpu) == 0) {
    --size.x;
  }
  blocks = static_cast<int>(size.volume());
}

void get_available_shared(Call& call, Out<Word> bytes, Function& function, int blocks,
                          int threads) {
  const GpuConfig& gpu = call.device.gpu;
  const auto fits = [&](Word shared) {
    return static_cast<int>(blocks_per_sm(function, threads, shared, gpu)) >= blocks;
  };
  require(blocks > 0 && threads > 0 && fits(0));
  Word most = 0;
  for (Word step = std::bit_floor(gpu.shared.size); step > 0; step /= 2) {
    most += fits(most + step) ? step : 0;
  }
  bytes = most;
}

}  // namespace

void add_kernel_calls(Api& api) {
  using enum Api::AfterFault;
  api.add("register module", register_module, Works);
  api.add("register function", register_function, Works);
  api.add("register variable", register_variable, Works);
  api.add("register managed variable", register_managed_variable, Works);
  api.add("launch", launch_kernel);
  api.add("function facts", describe_function);
  api.add("function name", get_function_name);
  api.add("set function attribute", set_function_attribute);
  api.add("occupancy", get_occupancy);
  api.add("resident clusters", get_resident_clusters);
  api.add("largest cluster", get_largest_cluster);
  api.add("available shared memory", get_available_shared);
}

}  // namespace gpusim::runtime
