// The driver API. It passes on a GPU too. Only the cases that say so use the runtime.
#include <cuda.h>
#include <cuda_runtime.h>

#include "check.h"

constexpr unsigned kCount = 64;
constexpr size_t kBytes = kCount * sizeof(int);

/// add_bias(int* values, int factor) makes each value value * factor + bias.
static const char* const kPtx = R"(
.version 7.0
.target sm_80
.address_size 64
.visible .global .align 4 .u32 bias = 7;
.visible .entry add_bias(.param .u64 values, .param .u32 factor) {
  .reg .b32 %r<6>;
  .reg .b64 %rd<5>;
  ld.param.u64 %rd1, [values];
  ld.param.u32 %r1, [factor];
  cvta.to.global.u64 %rd2, %rd1;
  mov.u32 %r2, %tid.x;
  mul.wide.u32 %rd3, %r2, 4;
  add.s64 %rd4, %rd2, %rd3;
  ld.global.u32 %r3, [%rd4];
  ld.global.u32 %r4, [bias];
  mad.lo.s32 %r5, %r3, %r1, %r4;
  st.global.u32 [%rd4], %r5;
  ret;
}
)";

__global__ void twice(int* values) {
  values[threadIdx.x] *= 2;
}

static CUcontext new_context() {
  CUcontext context = nullptr;
  OK(cuInit(0));
#if CUDA_VERSION >= 13000
  OK(cuCtxCreate(&context, nullptr, 0, 0));
#else
  OK(cuCtxCreate(&context, 0, 0));
#endif
  return context;
}

static int int_at(CUdeviceptr address) {
  int value = -1;
  OK(cuMemcpyDtoH(&value, address, sizeof value));
  return value;
}

/// A context with the module in it, and an array of ones.
struct Rig {
  Rig() {
    OK(cuModuleLoadData(&module, kPtx));
    OK(cuModuleGetFunction(&function, module, "add_bias"));
    OK(cuMemAlloc(&values, kBytes));
    OK(cuMemsetD32(values, 1, kCount));
  }

  ~Rig() {
    OK(cuMemFree(values));
    OK(cuModuleUnload(module));
    OK(cuCtxDestroy(context));
  }

  CUresult launch(CUdeviceptr on, int factor, CUstream stream = nullptr,
                  unsigned threads = kCount) {
    void* arguments[] = {&on, &factor};
    return cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, 0, stream, arguments, nullptr);
  }

  int last() const { return int_at(values + kBytes - sizeof(int)); }

  CUcontext context = new_context();
  CUmodule module;
  CUfunction function;
  CUdeviceptr values;
};

CASE(devices_and_contexts) {
  int number = 0;
  CUdevice device = -1;
  char name[64] = "";
  size_t bytes = 0;
  OK(cuInit(0));
  OK(cuDeviceGet(&device, 0));
  OK(cuDeviceGetName(name, sizeof name, device));
  OK(cuDeviceTotalMem(&bytes, device));
  OK(cuDeviceGetAttribute(&number, CU_DEVICE_ATTRIBUTE_WARP_SIZE, device));
  CHECK(name[0] != '\0' && bytes > (1 << 30) && number == 32);
  EQUAL(cuDeviceGet(&device, 99), CUDA_ERROR_INVALID_DEVICE);

  const char* words = nullptr;
  OK(cuGetErrorName(CUDA_ERROR_NOT_FOUND, &words));
  EQUAL(strcmp(words, "CUDA_ERROR_NOT_FOUND"), 0);
  OK(cuGetErrorString(CUDA_ERROR_INVALID_CONTEXT, &words));
  EQUAL(strcmp(words, "invalid device context"), 0);
  EQUAL(cuGetErrorName((CUresult)777, &words), CUDA_ERROR_INVALID_VALUE);

  const CUcontext made = new_context();
  CUcontext primary, current;
  OK(cuDevicePrimaryCtxRetain(&primary, 0));
  OK(cuCtxPushCurrent(primary));
  OK(cuCtxPopCurrent(&current));
  CHECK(current == primary);
  OK(cuCtxGetCurrent(&current));
  CHECK(current == made);
  OK(cuCtxDestroy(made));
  OK(cuCtxGetCurrent(&current));
  CHECK(current == nullptr);
  OK(cuDevicePrimaryCtxRelease(0));
}

CASE(launches) {
  Rig rig;
  OK(rig.launch(rig.values, 3));
  EQUAL(rig.last(), 10);

  CUdeviceptr bias;
  size_t bytes = 0;
  OK(cuModuleGetGlobal(&bias, &bytes, rig.module, "bias"));
  EQUAL(bytes, 4);
  OK(cuMemsetD32(bias, 1, 1));
  struct {
    CUdeviceptr values;
    int factor;
  } packed = {rig.values, 2};
  bytes = sizeof(CUdeviceptr) + sizeof(int);
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                   CU_LAUNCH_PARAM_END};
  OK(cuLaunchKernel(rig.function, 1, 1, 1, kCount, 1, 1, 0, nullptr, nullptr, extra));
  EQUAL(rig.last(), 21);

  CUlaunchAttribute urgent = {CU_LAUNCH_ATTRIBUTE_PRIORITY};
  urgent.value.priority = -1;
  const CUlaunchConfig config = {1, 1, 1, kCount, 1, 1, 0, nullptr, &urgent, 1};
  void* arguments[] = {&packed.values, &packed.factor};
  OK(cuLaunchKernelEx(&config, rig.function, arguments, nullptr));
  OK(cuLaunchCooperativeKernel(rig.function, 1, 1, 1, kCount, 1, 1, 0, nullptr, arguments));
  OK(cuCtxSynchronize());
  EQUAL(rig.last(), 87);

  int threads = 0, grid = 0, block = 0, blocks = 0, sms = 0;
  OK(cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, rig.function));
  EQUAL(threads, 1024);
  OK(cuOccupancyMaxPotentialBlockSize(&grid, &block, rig.function, nullptr, 0, 300));
  OK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, rig.function, block, 0));
  OK(cuDeviceGetAttribute(&sms, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0));
  EQUAL(block, 256);
  EQUAL(grid, blocks * sms);
}

CASE(libraries_and_links) {
  Rig rig;
  CUlibrary library;
  CUkernel kernel;
  OK(cuLibraryLoadData(&library, kPtx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  OK(cuLibraryGetKernel(&kernel, library, "add_bias"));
  OK(cuKernelGetFunction(&rig.function, kernel));
  OK(rig.launch(rig.values, 1));
  EQUAL(rig.last(), 8);
  OK(cuLibraryUnload(library));

  CUlinkState link;
  CUmodule linked;
  void* image = nullptr;
  size_t bytes = 0;
  OK(cuLinkCreate(0, nullptr, nullptr, &link));
  OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, (void*)kPtx, strlen(kPtx) + 1, "a", 0, nullptr,
                   nullptr));
  OK(cuLinkComplete(link, &image, &bytes));
  OK(cuModuleLoadData(&linked, image));
  OK(cuLinkDestroy(link));
  OK(cuModuleGetFunction(&rig.function, linked, "add_bias"));
  OK(rig.launch(rig.values, 1));
  EQUAL(rig.last(), 15);
}

CASE(memory) {
  Rig rig;
  CUdeviceptr rows, start, managed;
  size_t pitch = 0, bytes = 0;
  OK(cuMemAllocPitch(&rows, &pitch, 16, 3, 4));
  OK(cuMemsetD2D16(rows, pitch, 0x0102, 8, 3));
  OK(cuMemcpyDtoD(rows + 2 * pitch + 8, rig.values, 4));
  int host[2][2] = {};
  CUDA_MEMCPY2D copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.srcDevice = rows;
  copy.srcPitch = pitch;
  copy.srcXInBytes = 4;
  copy.srcY = 1;
  copy.dstMemoryType = CU_MEMORYTYPE_HOST;
  copy.dstHost = host;
  copy.dstPitch = copy.WidthInBytes = 8;
  copy.Height = 2;
  OK(cuMemcpy2D(&copy));
  CHECK(host[0][1] == 0x01020102 && host[1][0] == 0x01020102 && host[1][1] == 1);

  unsigned type = 0, is_managed = 0;
  OK(cuMemGetAddressRange(&start, &bytes, rig.values + 20));
  CHECK(start == rig.values && bytes == kBytes);
  OK(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, rig.values));
  EQUAL(type, CU_MEMORYTYPE_DEVICE);
  EQUAL(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (CUdeviceptr)host),
        CUDA_ERROR_INVALID_VALUE);
  OK(cuMemAllocManaged(&managed, kBytes, CU_MEM_ATTACH_GLOBAL));
  OK(cuPointerGetAttribute(&is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, managed));
  EQUAL(is_managed, 1);
  ((int*)managed)[3] = 5;
  OK(rig.launch(managed, 2));
  OK(cuCtxSynchronize());
  EQUAL(((int*)managed)[3], 17);
}

CASE(streams_events_and_graphs) {
  Rig rig;
  CUstream stream;
  CUevent start, stop;
  int* pinned = nullptr;
  OK(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
  OK(cuEventCreate(&start, CU_EVENT_DEFAULT));
  OK(cuEventCreate(&stop, CU_EVENT_DEFAULT));
  OK(cuMemAllocHost((void**)&pinned, kBytes));
  CUgraph graph;
  CUgraphExec exec;
  OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  OK(rig.launch(rig.values, 2, stream));
  OK(cuMemcpyDtoHAsync(pinned, rig.values, kBytes, stream));
  OK(cuStreamEndCapture(stream, &graph));
  OK(cuGraphInstantiateWithFlags(&exec, graph, 0));
  OK(cuEventRecord(start, stream));
  OK(cuGraphLaunch(exec, stream));
  OK(cuGraphLaunch(exec, stream));
  OK(cuEventRecord(stop, stream));
  OK(cuEventSynchronize(stop));
  float milliseconds = 0;
  OK(cuEventElapsedTime(&milliseconds, start, stop));
  CHECK(milliseconds > 0.002f);
  EQUAL(pinned[kCount - 1], 25);
}

CASE(two_mappings_share_their_bytes) {
  Rig rig;
  CUmemAllocationProp properties = {};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  const CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  size_t page = 0;
  CUdeviceptr range;
  CUmemGenericAllocationHandle physical;
  OK(cuMemGetAllocationGranularity(&page, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  EQUAL(page, 2 << 20);
  OK(cuMemAddressReserve(&range, 2 * page, 0, 0, 0));
  OK(cuMemCreate(&physical, page, &properties, 0));
  OK(cuMemMap(range, page, 0, physical, 0));
  OK(cuMemMap(range + page, page, 0, physical, 0));
  OK(cuMemRelease(physical));
  OK(cuMemSetAccess(range, 2 * page, &access, 1));
  OK(cuMemsetD32(range, 4, kCount));
  OK(rig.launch(range, 2));
  EQUAL(int_at(range + page + 8), 15);
  OK(cuMemUnmap(range, 2 * page));
  OK(cuMemAddressFree(range, 2 * page));
}

LONE_CASE(beside_the_runtime) {
  int count = 0;
  CUdevice device;
  OK(cudaGetDeviceCount(&count));
  OK(cuDeviceGet(&device, 0));
  int* values = nullptr;
  OK(cudaMalloc(&values, kBytes));
  CUcontext context = nullptr;
  OK(cuCtxGetCurrent(&context));
  CHECK(context != nullptr);
  OK(cuMemsetD32((CUdeviceptr)values, 21, kCount));
  cudaFunction_t function;
  OK(cudaGetFuncBySymbol(&function, (void*)twice));

  void* found = nullptr;
  cudaDriverEntryPointQueryResult outcome;
  OK(cudaGetDriverEntryPoint("cuNoSuchThing", &found, cudaEnableDefault, &outcome));
  CHECK(found == nullptr && outcome == cudaDriverEntryPointSymbolNotFound);
  OK(cudaGetDriverEntryPoint("cuLaunchKernel", &found, cudaEnableDefault, &outcome));
  void* arguments[] = {&values};
  OK(((decltype(&cuLaunchKernel))found)(function, 1, 1, 1, kCount, 1, 1, 0, 0, arguments, 0));
  EQUAL(int_at((CUdeviceptr)values), 42);
  EQUAL(cuMemFree(8), CUDA_ERROR_INVALID_VALUE);
  OK(cudaGetLastError());
}

LONE_CASE(driver_mistakes) {
  int count = 0;
  CUdeviceptr pointer;
  EQUAL(cuDeviceGetCount(&count), CUDA_ERROR_NOT_INITIALIZED);
  OK(cuInit(0));
  EQUAL(cuMemAlloc(&pointer, 4), CUDA_ERROR_INVALID_CONTEXT);
  Rig rig;
  CUmodule module;
  CUfunction function;
  EQUAL(cuModuleLoad(&module, "no such file.ptx"), CUDA_ERROR_FILE_NOT_FOUND);
  EQUAL(cuModuleLoadData(&module, ".version 7.0\n.target sm_80\nnonsense"), CUDA_ERROR_INVALID_PTX);
  EQUAL(cuModuleLoadData(&module, "nonsense"), CUDA_ERROR_INVALID_IMAGE);
  EQUAL(cuModuleGetFunction(&function, rig.module, "other"), CUDA_ERROR_NOT_FOUND);
  EQUAL(cuModuleGetGlobal(&pointer, nullptr, rig.module, "other"), CUDA_ERROR_NOT_FOUND);
  EQUAL(cuMemAlloc(&pointer, 0), CUDA_ERROR_INVALID_VALUE);
  EQUAL(cuMemsetD32(rig.values + 2, 0, 1), CUDA_ERROR_INVALID_VALUE);
  EQUAL(cuMemcpyDtoH(&count, rig.values + kBytes - 2, 4), CUDA_ERROR_INVALID_VALUE);
  EQUAL(rig.launch(rig.values, 1, nullptr, 2048), CUDA_ERROR_INVALID_VALUE);
  EQUAL(rig.last(), 1);
}
