#include "support/gpu.cuh"

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <thread>

namespace probes {
namespace {

__global__ void compare_clocks(double* ratio) {
  constexpr unsigned kCycles = 40'000'000;
  const std::uint64_t start = nanoseconds();
  spin_until(now(), kCycles);
  *ratio = static_cast<double>(kCycles) / (nanoseconds() - start);
}

__global__ void stay_busy() {
  constexpr unsigned kCycles = 4'000'000;
  spin_until(now(), kCycles);
}

__global__ void read_all(const uint4* data, std::size_t count) {
  const std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) {
    keep(__ldcg(data + index).x);
  }
}

__global__ void fill_with_noise(std::uint64_t* data, std::size_t count) {
  const std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) {
    data[index] = scramble(index + 1);
  }
}

}  // namespace

Buffer::Buffer(std::size_t bytes) : DeviceArray(bytes) {
  const std::size_t count = bytes / sizeof(std::uint64_t);
  fill_with_noise<<<count / kMostThreads + 1, kMostThreads>>>(
      reinterpret_cast<std::uint64_t*>(data()), count);
  finish();
}

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

void release(void* data, std::size_t bytes) {
  // The clearing goes on in the background, and takes a sixth of an H100's DRAM bandwidth from the
  // next probe. Nothing says when it ends, so this is far below its rate.
  constexpr std::size_t kBytesPerNanosecond = 64;
  cudaFree(data);
  std::this_thread::sleep_for(std::chrono::nanoseconds(bytes / kBytesPerNanosecond));
}

void finish() {
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}

const cudaDeviceProp& properties() {
  static const cudaDeviceProp cached = [] {
    cudaDeviceProp asked;
    check(cudaGetDeviceProperties(&asked, 0));
    return asked;
  }();
  return cached;
}

unsigned sm_count() {
  return properties().multiProcessorCount;
}

double cycles_per_nanosecond() {
  static const double cached = [] {
    constexpr int kRuns = 5;  // The early ones bring an idle GPU up to speed.
    const DeviceArray<double> ratio(1);
    for (int run = 0; run < kRuns; ++run) {
      compare_clocks<<<1, 1>>>(ratio.data());
    }
    return ratio.read().front();
  }();
  return cached;
}

double time_launch(const std::function<void()>& launch) {
  constexpr int kRuns = 3;
  const double cycles_per_microsecond = cycles_per_nanosecond() * 1e3;
  const std::vector<double> times = time_runs(kRuns, launch);
  return *std::min_element(times.begin(), times.end()) * cycles_per_microsecond;
}

std::vector<double> time_runs(int runs, const std::function<void()>& work,
                              const std::function<void()>& prepare) {
  cudaEvent_t start;
  cudaEvent_t stop;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  std::vector<double> times;
  for (int run = 0; run < runs; ++run) {
    prepare();
    check(cudaEventRecord(start));
    work();
    check(cudaEventRecord(stop));
    finish();
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start, stop));
    times.push_back(milliseconds * 1e3);
  }
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  return times;
}

void hold_queue() {
  stay_busy<<<1, 1>>>();
}

void stream_through_l2(const void* data, std::size_t bytes) {
  const std::size_t count = bytes / sizeof(uint4);
  read_all<<<count / kMostThreads + 1, kMostThreads>>>(static_cast<const uint4*>(data), count);
  finish();
}

void flush_l2() {
  static const DeviceArray<uint4> filler(std::size_t{4} * properties().l2CacheSize / sizeof(uint4));
  stream_through_l2(filler.data(), filler.bytes());
}

}  // namespace probes
