// Launches, streams, events, the device and its errors, for core.cu.
#pragma once

struct Mixed {
  char letter;
  double scale;
  short values[3];
};

__global__ void take_mixed(char first, Mixed mixed, int* out, long long last) {
  *out = first + mixed.letter + (int)mixed.scale + mixed.values[2] + (int)(last >> 32);
}

__global__ void __launch_bounds__(128) bounded() {}

__global__ void use_shared(int* out, int words) {
  extern __shared__ int dynamic[];
  dynamic[words - 1] = words;
  __syncthreads();
  *out = dynamic[words - 1];
}

__global__ void speak(int number) {
  printf("kernel %d\n", number);
}

__global__ void insist(int value) {
  assert(value > 0);
}

CASE(launches) {
  int* out = zeroed(1);
  take_mixed<<<1, 1>>>(1, Mixed{2, 3.5, {0, 0, 4}}, out, 5LL << 32);
  EQUAL(value_at(out), 15);
  int amount = 100;
  void* arguments[] = {&out, &amount};
  OK(cudaLaunchKernel((const void*)add, 1, 1, arguments, 0, nullptr));
  cudaLaunchAttribute urgent = {cudaLaunchAttributePriority};
  urgent.val.priority = -1;
  const cudaLaunchConfig_t config = {1, 1, 0, nullptr, &urgent, 1};
  OK(cudaLaunchKernelEx(&config, add, out, 1000.0));
  OK(cudaLaunchCooperativeKernel((const void*)add, 1, 1, arguments, 0, nullptr));
  EQUAL(value_at(out), 1215);
  FAILS(cudaLaunchCooperativeKernel((const void*)add, 100000, 1, arguments, 0, nullptr),
        cudaErrorCooperativeLaunchTooLarge);
  OK(cudaFree(out));
}

CASE(bad_launches) {
  const cudaError_t bad_shape =
      CUDART_VERSION < 13000 ? cudaErrorInvalidConfiguration : cudaErrorInvalidValue;
  int* out = zeroed(1);
  add<<<1, 2048>>>(out, 1);
  EQUAL(cudaPeekAtLastError(), bad_shape);
  OK(cudaDeviceSynchronize());
  EQUAL(cudaGetLastError(), bad_shape);
  OK(cudaGetLastError());
  add<<<0, 1>>>(out, 1);
  EQUAL(cudaGetLastError(), bad_shape);
  add<<<dim3(1, 70000), 1>>>(out, 1);
  EQUAL(cudaGetLastError(), bad_shape);
  bounded<<<1, 256>>>();
  EQUAL(cudaGetLastError(), cudaErrorInvalidValue);
  use_shared<<<1, 1, 64 << 10>>>(out, 16 << 10);
  EQUAL(cudaGetLastError(), cudaErrorInvalidValue);
  EQUAL(value_at(out), 0);

  FAILS(cudaFuncSetAttribute(use_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 228 << 10),
        cudaErrorInvalidValue);
  OK(cudaFuncSetAttribute(use_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 64 << 10));
  use_shared<<<1, 1, 64 << 10>>>(out, 16 << 10);
  EQUAL(value_at(out), 16 << 10);
  OK(cudaFree(out));
}

CASE(occupancy) {
  cudaFuncAttributes attributes;
  OK(cudaFuncGetAttributes(&attributes, bounded));
  EQUAL(attributes.maxThreadsPerBlock, 128);
  EQUAL(attributes.maxDynamicSharedSizeBytes, 48 << 10);
  CHECK(attributes.numRegs > 0 && attributes.ptxVersion >= 80);
  int blocks = -1, grid = 0, block = 0;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 256, 0));
  EQUAL(blocks, 8);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 32, 0));
  EQUAL(blocks, 32);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 32, 40 << 10));
  EQUAL(blocks, 5);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 32, 100 << 10));
  EQUAL(blocks, 0);
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, add));
  EQUAL(grid, 264);
  EQUAL(block, 1024);
}

CASE(device) {
  int count = 0, value = 0;
  OK(cudaGetDeviceCount(&count));
  EQUAL(count, 1);
  FAILS(cudaSetDevice(1), cudaErrorInvalidDevice);
  cudaDeviceProp gpu;
  OK(cudaGetDeviceProperties(&gpu, 0));
  CHECK(gpu.major == 9 && gpu.minor == 0 && gpu.warpSize == 32 && gpu.maxThreadsDim[2] == 64);
  EQUAL(gpu.multiProcessorCount, 132);
  EQUAL(gpu.sharedMemPerBlock, 48 << 10);
  EQUAL(gpu.sharedMemPerBlockOptin, 227 << 10);
  EQUAL(gpu.l2CacheSize, 50 << 20);
  EQUAL(gpu.memoryBusWidth, 5120);
  OK(cudaDeviceGetAttribute(&value, cudaDevAttrMemoryClockRate, 0));
  EQUAL(value, 2619000);
  size_t before, after, total, limit;
  OK(cudaMemGetInfo(&before, &total));
  EQUAL(total, gpu.totalGlobalMem);
  int* large = zeroed(2 << 20);
  OK(cudaMemGetInfo(&after, &total));
  EQUAL(before - after, 8 << 20);
  OK(cudaFree(large));
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
  OK(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
  EQUAL(limit, 2048);
  CHECK(strcmp(cudaGetErrorName(cudaErrorInvalidValue), "cudaErrorInvalidValue") == 0);
  CHECK(strcmp(cudaGetErrorString(cudaErrorMemoryAllocation), "out of memory") == 0);
}

static void append_digit(void* digits) {
  *(int*)digits = *(int*)digits * 10 + 1;
}

static void append_status(cudaStream_t, cudaError_t status, void* digits) {
  *(int*)digits = *(int*)digits * 10 + 2 + status;
}

CASE(streams) {
  int least, greatest, priority;
  unsigned flags;
  cudaStream_t stream;
  OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  CHECK(least == 0 && greatest == -5);
  OK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100));
  OK(cudaStreamGetPriority(stream, &priority));
  OK(cudaStreamGetFlags(stream, &flags));
  CHECK(priority == -5 && flags == cudaStreamNonBlocking);
  int* digits;
  OK(cudaMallocHost(&digits, sizeof(int)));
  *digits = 0;
  add<<<1, 1, 0, stream>>>(digits, 9);
  OK(cudaLaunchHostFunc(stream, append_digit, digits));
  OK(cudaStreamAddCallback(stream, append_status, digits, 0));
  OK(cudaStreamSynchronize(stream));
  OK(cudaStreamQuery(stream));
  EQUAL(*digits, 912);
  OK(cudaStreamDestroy(stream));
  OK(cudaStreamSynchronize(cudaStreamPerThread));
  FAILS(cudaStreamCreateWithFlags(&stream, 64), cudaErrorInvalidValue);
}

CASE(events) {
  cudaEvent_t start, stop, untimed;
  float milliseconds = 0;
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&stop));
  OK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  OK(cudaEventQuery(start));
  FAILS(cudaEventElapsedTime(&milliseconds, start, stop), cudaErrorInvalidResourceHandle);
  const size_t bytes = 16 << 20;
  int *host, *device = zeroed(bytes / sizeof(int));
  OK(cudaMallocHost(&host, bytes));
  OK(cudaEventRecord(start));
  OK(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice));
  OK(cudaEventRecord(stop));
  OK(cudaEventRecord(untimed));
  OK(cudaEventSynchronize(untimed));
  OK(cudaEventElapsedTime(&milliseconds, start, stop));
  const double gigabytes_a_second = bytes / milliseconds / 1e6;
  CHECK(gigabytes_a_second > 20 && gigabytes_a_second < 64);
  FAILS(cudaEventElapsedTime(&milliseconds, start, untimed), cudaErrorInvalidResourceHandle);
  OK(cudaEventDestroy(start));
  OK(cudaFree(device));
  OK(cudaFreeHost(host));
}

__global__ void wait_cycles(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) {
  }
}

__device__ long long global_timer() {
  long long nanoseconds;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  return nanoseconds;
}

__global__ void wait_nanoseconds(long long nanoseconds) {
  const long long start = global_timer();
  while (global_timer() - start < nanoseconds) {
    __nanosleep(20);
  }
}

static int microseconds_of(void (*kernel)(long long), long long argument) {
  cudaEvent_t start, stop;
  float milliseconds = 0;
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&stop));
  OK(cudaEventRecord(start));
  kernel<<<1, 32>>>(argument);
  OK(cudaEventRecord(stop));
  OK(cudaEventSynchronize(stop));
  OK(cudaEventElapsedTime(&milliseconds, start, stop));
  return (int)(milliseconds * 1000);
}

/// Prints how long two waits of a millisecond take, in microseconds.
LONE_CASE(clocks) {
  int kilohertz = 0;
  OK(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0));
  printf("%d ", microseconds_of(wait_cycles, kilohertz));
  printf("%d ", microseconds_of(wait_nanoseconds, 1000000));
}

CASE(threads) {
  int sums[4] = {};
  std::vector<std::thread> threads;
  for (int each = 0; each < 4; ++each) {
    threads.emplace_back([each, &sums] {
      int* sum = zeroed(1);
      for (int round = 0; round < 10; ++round) {
        add<<<1, 1, 0, cudaStreamPerThread>>>(sum, each);
      }
      sums[each] = value_at(sum);
      cudaSetDevice(9);
    });
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  CHECK(sums[1] == 10 && sums[3] == 30);
  OK(cudaGetLastError());
}

LONE_CASE(reset) {
  int* old = zeroed(1 << 20);
  const int changed = 1;
  OK(cudaMemcpyToSymbol(counter, &changed, sizeof changed));
  OK(cudaDeviceReset());
  FAILS(cudaMemset(old, 0, 4), cudaErrorInvalidValue);
  int* fresh = zeroed(1);
  add<<<1, 1>>>(fresh, 2);
  EQUAL(value_at(fresh), 2);
}

LONE_CASE(sticky) {
  int* values = zeroed(1);
  add<<<1, 1>>>(nullptr, 1);
  OK(cudaGetLastError());
  EQUAL(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
  EQUAL(cudaGetLastError(), cudaErrorIllegalAddress);
  OK(cudaGetLastError());
  FAILS(cudaMalloc(&values, 4), cudaErrorIllegalAddress);
  cudaDeviceProp gpu;
  OK(cudaGetDeviceProperties(&gpu, 0));
  OK(cudaDeviceReset());
  FAILS(cudaMalloc(&values, 4), cudaErrorDevicesUnavailable);
}

LONE_CASE(misaligned) {
  add<<<1, 1>>>((int*)((char*)zeroed(2) + 1), 1);
  EQUAL(cudaDeviceSynchronize(), cudaErrorMisalignedAddress);
}

LONE_CASE(assertion) {
  insist<<<1, 1>>>(0);
  EQUAL(cudaDeviceSynchronize(), cudaErrorAssert);
}

LONE_CASE(printing) {
  puts("host 1");
  speak<<<1, 1>>>(3);
  puts("host 2");
  OK(cudaDeviceSynchronize());
  puts("host 4");
}

struct Shape {
  __device__ virtual int corners() const { return 0; }
};

struct Square : Shape {
  __device__ int corners() const override { return 4; }
};

__global__ void make_shapes(Shape** shapes) {
  shapes[threadIdx.x] = threadIdx.x == 0 ? new Shape : new Square;
}

__global__ void count_corners(Shape** shapes, int* total) {
  atomicAdd(total, shapes[threadIdx.x]->corners());
}

CASE(objects_outlive_kernels) {
  Shape** shapes = nullptr;
  OK(cudaMalloc(&shapes, 3 * sizeof *shapes));
  int* total = zeroed(1);
  make_shapes<<<1, 3>>>(shapes);
  count_corners<<<1, 3>>>(shapes, total);
  EQUAL(value_at(total), 8);
}
