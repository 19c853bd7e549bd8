// What gpusim reports or refuses, for core.cu. The tests find a line's number by its comment.
#pragma once

extern "C" int cublasCreate_v2(void** handle);

__global__ void spin(volatile int* flag) {
  while (*flag == 0) {
  }
}

__global__ void count_up(volatile int* count) {
  for (int round = 0; round < 1000; ++round) {
    *count = round;
  }
}

LONE_CASE(unchecked_launch) {
  add<<<1, 2048>>>(zeroed(1), 1);  // unchecked launch
  OK(cudaDeviceSynchronize());
}

LONE_CASE(host_mistakes) {
  int host[16] = {};
  int* d_values;
  cudaMalloc(&d_values, 32);
  for (int round = 0; round < 3; ++round) {
    cudaMemcpy(d_values, host, sizeof host, cudaMemcpyHostToDevice);  // long copy
  }
  cudaMemcpy(host, d_values, 32, cudaMemcpyHostToDevice);         // wrong direction
  cudaMemcpy(weights, host, 4, cudaMemcpyHostToDevice);           // copy to a variable
  cudaMemcpy(d_values, d_values + 1, 4, cudaMemcpyHostToDevice);  // harmless direction
  cudaFree(d_values);                                             // first free
  cudaMemcpy(host, d_values, 32, cudaMemcpyDeviceToHost);         // late copy
  cudaFree(d_values);                                             // second free
}

LONE_CASE(device_pointer_on_host) {
  volatile int* d_values;
  cudaMalloc((void**)&d_values, 32);
  add<<<1, 1>>>((int*)d_values, 1);
  puts("before the crash");
  printf("%d\n", d_values[2]);  // dereference
}

LONE_CASE(unawaited_printing) {
  speak<<<1, 1>>>(1);
}

LONE_CASE(closed_library) {
  add<<<1, 1>>>(zeroed(1), 1);
  puts("before the call");
  void* handle;
  cublasCreate_v2(&handle);  // closed library
}

LONE_CASE(endless_kernel) {
  int* flag = zeroed(1);
  add<<<1, 1>>>(flag, 0);
  spin<<<1, 1>>>(flag);
}

LONE_CASE(long_kernel) {
  int* count = zeroed(1);
  add<<<1, 1>>>(count, 0);
  count_up<<<100000, 1>>>(count);
}

LONE_CASE(interrupted_on_host) {
  add<<<1, 1>>>(zeroed(1), 1);
  kill(getppid(), SIGTERM);
  for (volatile int round = 0;; round = 1) {
  }  // endless loop
}

LONE_CASE(own_path) {
  char path[4096] = {};
  CHECK(readlink("/proc/self/exe", path, sizeof path - 1) > 0);
  printf("%s\n%s\n", program_invocation_name, path);
}

LONE_CASE(exit_status) {
  add<<<1, 1>>>(zeroed(1), 1);
  exit(42);
}

/// For the trace's events.
LONE_CASE(pipeline) {
  int host[32] = {};
  int *d_data, *h_pinned;
  cudaStream_t stream;
  cudaEvent_t copied;
  cudaMalloc(&d_data, sizeof host);
  cudaMallocHost(&h_pinned, sizeof host);
  cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -1);
  cudaEventCreate(&copied);
  cudaMemcpy(d_data, host, sizeof host, cudaMemcpyHostToDevice);
  add<<<1, 32>>>(d_data, 1);
  cudaEventRecord(copied);
  cudaStreamWaitEvent(stream, copied);
  cudaProfilerStart();
  bounded<<<1, 32, 0, stream>>>();
  cudaProfilerStop();
  add<<<1, 32, 0, stream>>>(d_data, 2);
  cudaMemcpyAsync(h_pinned, d_data, sizeof host, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  EQUAL(h_pinned[31], 3);
  cudaFree(d_data);
}

__global__ void add_neighbour(const int* values, int offset, int* sum) {
  *sum = values[0] + values[offset];  // stray read
}

LONE_CASE(stray_reads) {
  int* d_pair;
  OK(cudaMalloc(&d_pair, 8));
  OK(cudaMemset(d_pair, 1, 8));
  int* sum = zeroed(1);
  add_neighbour<<<1, 1>>>(d_pair, 2, sum);
  EQUAL(value_at(sum), 0x01010101);
  add_neighbour<<<1, 1>>>(d_pair, 1 << 20, sum);
  EQUAL(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
}
