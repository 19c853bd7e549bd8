// What compilers call to register and launch device code, and the calls about kernels.
#include <elf.h>
#include <stdlib.h>

#include "client.hpp"

// The stand-in headers put clang's __managed__ variables in this section.
extern "C" __attribute__((weak)) char __start_gpusim_managed[];
extern "C" __attribute__((weak)) char __stop_gpusim_managed[];

namespace gpusim::client {
namespace {

constexpr uint32_t kWrapperMagic = 0x466243b1;
constexpr uint32_t kFatbinMagic = 0xba55ed50;

struct FatbinWrapper {
  uint32_t magic;
  uint32_t version;
  const void* image;
};

struct FatbinStart {
  uint32_t magic;
  uint16_t version;
  uint16_t header_bytes;
  uint64_t entry_bytes;
};

/// What <<<>>> gives. The arguments are evaluated afterwards, and may launch kernels themselves.
struct Configuration {
  Size3 grid;
  Size3 block;
  size_t shared_bytes;
  cudaStream_t stream;
  Configuration* outer;
};

thread_local Configuration* configuration;
thread_local bool launches_by_chevrons;

uint64_t elf_bytes(const Elf64_Ehdr& header) {
  const uint64_t sections = header.e_shoff + uint64_t{header.e_shnum} * header.e_shentsize;
  const uint64_t segments = header.e_phoff + uint64_t{header.e_phnum} * header.e_phentsize;
  return sections > segments ? sections : segments;
}

cudaError_t launch(const char* api, LaunchRequest request, cudaStream_t stream) {
  request.by_chevrons = launches_by_chevrons;
  launches_by_chevrons = false;
  if (CUDART_VERSION < 13000) {
    request.shape_error = Status::InvalidConfiguration;
  }
  return call(api, "launch", request, stream);
}

#if CUDART_VERSION >= 11080
void apply(const cudaLaunchAttribute& attribute, LaunchRequest& request) {
  const cudaLaunchAttributeValue& value = attribute.val;
  if (attribute.id == cudaLaunchAttributeCooperative) {
    request.cooperative = value.cooperative != 0;
  } else if (attribute.id == cudaLaunchAttributeClusterDimension) {
    request.has_cluster = true;
    request.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
  } else if (attribute.id == cudaLaunchAttributeProgrammaticStreamSerialization) {
    request.programmatic = value.programmaticStreamSerializationAllowed != 0;
  } else if (attribute.id == cudaLaunchAttributePriority) {
    request.has_priority = true;
    request.priority = value.priority;
  }
}

LaunchRequest configured_request(const cudaLaunchConfig_t& config, const void* function,
                                 void** arguments) {
  LaunchRequest request =
      launch_request(function, config.gridDim, config.blockDim, arguments, config.dynamicSmemBytes);
  for (unsigned each = 0; each < config.numAttrs; ++each) {
    apply(config.attrs[each], request);
  }
  return request;
}
#endif

}  // namespace

Range image_at(const void* image) {
  const char* const start = static_cast<const char*>(image);
  const auto starts_with = [&](const auto& magic) {
    return start != nullptr && strncmp(start, reinterpret_cast<const char*>(&magic), 4) == 0;
  };
  if (starts_with(kWrapperMagic)) {
    return image_at(static_cast<const FatbinWrapper*>(image)->image);
  }
  if (starts_with(kFatbinMagic)) {
    const auto* const header = static_cast<const FatbinStart*>(image);
    return items(start, header->header_bytes + header->entry_bytes);
  }
  return starts_with(ELFMAG) ? items(start, elf_bytes(*static_cast<const Elf64_Ehdr*>(image)))
                             : text(start);
}

LaunchRequest launch_request(const void* function, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes) {
  return {address_of(function), {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, {},
          shared_bytes,         address_of(arguments)};
}

}  // namespace gpusim::client

extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
  void** module = nullptr;
  call(__func__, "register module", out(&module), image_at(wrapper));
  return module;
}

void __cudaRegisterFatBinaryEnd(void** /*module*/) {}

/// The server keeps a module, since destructors that run later may still launch its kernels.
void __cudaUnregisterFatBinary(void** /*module*/) {}

void __cudaRegisterFunction(void** module, const char* host, char* /*device*/, const char* name,
                            int /*thread_limit*/, uint3* /*thread*/, uint3* /*block*/,
                            dim3* /*block_size*/, dim3* /*grid_size*/, int* /*warp_size*/) {
  call(__func__, "register function", module, host, text(name));
}

void __cudaRegisterVar(void** module, char* host, char* /*device*/, const char* name,
                       int /*is_extern*/, size_t /*bytes*/, int /*is_constant*/,
                       int /*is_global*/) {
  if (host >= __start_gpusim_managed && host < __stop_gpusim_managed) {
    call(__func__, "register managed variable", module, text(name), Range{}, host);
  } else {
    call(__func__, "register variable", module, host, text(name));
  }
}

void __cudaRegisterManagedVar(void** module, void** pointer, char* /*device*/, const char* name,
                              int /*is_extern*/, size_t /*bytes*/, int /*is_constant*/,
                              int /*is_global*/) {
  call(__func__, "register managed variable", module, text(name), out(pointer), 0);
}

/// Host code calls this before it uses a __managed__ variable, which is ready by then.
char __cudaInitModule(void** /*module*/) {
  return 1;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
  auto* const pushed = static_cast<Configuration*>(malloc(sizeof(Configuration)));
  *pushed = {
      {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes, stream, configuration};
  configuration = pushed;
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                       void* stream) {
  if (configuration == nullptr) {
    return fail(__func__, cudaErrorMissingConfiguration);
  }
  const Configuration popped = *configuration;
  free(configuration);
  configuration = popped.outer;
  *grid = dim3(popped.grid.x, popped.grid.y, popped.grid.z);
  *block = dim3(popped.block.x, popped.block.y, popped.block.z);
  *shared_bytes = popped.shared_bytes;
  *static_cast<cudaStream_t*>(stream) = popped.stream;
  launches_by_chevrons = true;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  return launch(__func__, launch_request(function, grid, block, arguments, shared_bytes), stream);
}

/// A kernel's handle is its address on the host.
cudaError_t __cudaGetKernel(const void** kernel, const void* function) {
  *kernel = function;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block,
                                        void** arguments, size_t shared_bytes,
                                        cudaStream_t stream) {
  LaunchRequest request = launch_request(function, grid, block, arguments, shared_bytes);
  request.cooperative = true;
  return launch(__func__, request, stream);
}

#if CUDART_VERSION >= 11080
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function,
                                void** arguments) {
  return config == nullptr
             ? fail(__func__, cudaErrorInvalidValue)
             : launch(__func__, configured_request(*config, function, arguments), config->stream);
}

cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* function,
                                           const cudaLaunchConfig_t* config) {
  return config == nullptr ? fail(__func__, cudaErrorInvalidValue)
                           : call(__func__, "resident clusters", out(clusters),
                                  configured_request(*config, function, nullptr));
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* function,
                                                 const cudaLaunchConfig_t* config) {
  return config == nullptr ? fail(__func__, cudaErrorInvalidValue)
                           : call(__func__, "largest cluster", out(blocks),
                                  configured_request(*config, function, nullptr));
}

GPUSIM_PER_THREAD(cudaLaunchKernelExC, _ptsz)
#endif

#if CUDART_VERSION >= 12010
cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* function) {
  return __cudaGetKernel(const_cast<const void**>(reinterpret_cast<void**>(kernel)), function);
}
#endif

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  FunctionFacts facts{};
  const cudaError_t error = attributes == nullptr
                                ? fail(__func__, cudaErrorInvalidValue)
                                : call(__func__, "function facts", out(&facts), function);
  if (error == cudaSuccess) {
    *attributes = {};
    attributes->sharedSizeBytes = facts.static_shared_bytes;
    attributes->constSizeBytes = facts.constant_bytes;
    attributes->localSizeBytes = facts.local_bytes;
    attributes->maxThreadsPerBlock = facts.most_threads;
    attributes->numRegs = facts.registers;
    attributes->ptxVersion = facts.architecture;
    attributes->binaryVersion = facts.architecture;
    attributes->maxDynamicSharedSizeBytes = facts.most_dynamic_shared_bytes;
    attributes->preferredShmemCarveout = facts.carve_out;
#if CUDART_VERSION >= 12000
    attributes->requiredClusterWidth = static_cast<int>(facts.required_cluster.x);
    attributes->requiredClusterHeight = static_cast<int>(facts.required_cluster.y);
    attributes->requiredClusterDepth = static_cast<int>(facts.required_cluster.z);
    attributes->clusterDimMustBeSet = facts.required_cluster.x != 0 ? 1 : 0;
    attributes->nonPortableClusterSizeAllowed = facts.allows_large_clusters ? 1 : 0;
#endif
  }
  return error;
}

/// The name is never freed, as the program may keep it.
cudaError_t cudaFuncGetName(const char** name, const void* function) {
  size_t size = 0;
  if (const cudaError_t error = call(__func__, "function name", function, out(&size), 0)) {
    return error;
  }
  *name = static_cast<const char*>(malloc(size));
  return call(__func__, "function name", function, out(&size), *name);
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return call(__func__, "set function attribute", function, attribute, value);
}

/// The model chooses each kernel's carve-out itself, so this only checks its arguments.
cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache preference) {
  FunctionFacts facts;
  return static_cast<unsigned>(preference) > cudaFuncCachePreferEqual
             ? fail(__func__, cudaErrorInvalidValue)
             : call(__func__, "function facts", out(&facts), function);
}

/// Banks have had one width since Maxwell.
cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig /*width*/) {
  FunctionFacts facts;
  return call(__func__, "function facts", out(&facts), function);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                          int threads, size_t shared_bytes) {
  return call(__func__, "occupancy", out(blocks), function, threads, shared_bytes);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                   const void* function,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned /*flags*/) {
  return call(__func__, "occupancy", out(blocks), function, threads, shared_bytes);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, const void* function,
                                                      int blocks, int threads) {
  return call(__func__, "available shared memory", out(bytes), function, blocks, threads);
}
}

GPUSIM_PER_THREAD(cudaLaunchKernel, _ptsz)
GPUSIM_PER_THREAD(__cudaLaunchKernel, _ptsz)
GPUSIM_PER_THREAD(cudaLaunchCooperativeKernel, _ptsz)
