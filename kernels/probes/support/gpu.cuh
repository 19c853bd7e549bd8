#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace probes {

constexpr unsigned kWarpSize = 32;
constexpr unsigned kMostThreads = 1024;  ///< In a block.
constexpr unsigned kMostWarps = kMostThreads / kWarpSize;
constexpr unsigned kSectorBytes = 32;
constexpr unsigned kLineBytes = 128;
constexpr unsigned kKiB = 1024;
constexpr std::size_t kMiB = 1024 * kKiB;

/// Rounded down.
inline unsigned log2_of(std::size_t value) {
  return 63 - __builtin_clzll(value);
}

/// Throws if a CUDA call failed.
void check(cudaError_t status);

/// Waits for the kernels launched so far, and throws if one failed.
void finish();

const cudaDeviceProp& properties();
unsigned sm_count();

/// The SM clock under load, measured against the GPU's nanosecond timer.
double cycles_per_nanosecond();

/// How long the kernels that `launch` starts take, in SM cycles: the best of a few runs.
double time_launch(const std::function<void()>& launch);

/// The microseconds of each of `runs` runs of `work`, between two events in the default stream.
/// `prepare` comes before the first event.
std::vector<double> time_runs(
    int runs, const std::function<void()>& work, const std::function<void()>& prepare = [] {});

/// Keeps the GPU busy while the host queues more, so that the host's pace is not measured.
void hold_queue();

/// Has all SMs read so many bytes once, past their L1s.
void stream_through_l2(const void* data, std::size_t bytes);

/// Fills the L2 with clean lines that no probe uses.
void flush_l2();

/// Lets `kernel` have that much dynamic shared memory, and leaves the rest to the L1.
template <typename Kernel>
void allow_shared(Kernel kernel, unsigned bytes) {
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                             cudaSharedmemCarveoutMaxL1));
}

/// Frees the GPU's memory, and waits until the driver has cleared it.
void release(void* data, std::size_t bytes);

/// An array in the GPU's memory, zeroed unless it is given contents.
template <typename T>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t size) : size_(size) {
    check(cudaMalloc(&data_, bytes()));
    check(cudaMemset(data_, 0, bytes()));
  }
  explicit DeviceArray(const std::vector<T>& contents) : DeviceArray(contents.size()) {
    check(cudaMemcpy(data_, contents.data(), bytes(), cudaMemcpyHostToDevice));
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { release(data_, bytes()); }

  T* data() const { return data_; }
  std::size_t size() const { return size_; }
  std::size_t bytes() const { return size_ * sizeof(T); }

  /// The contents once every kernel has ended.
  std::vector<T> read() const {
    finish();
    std::vector<T> contents(size_);
    check(cudaMemcpy(contents.data(), data_, bytes(), cudaMemcpyDeviceToHost));
    return contents;
  }

 private:
  T* data_ = nullptr;
  std::size_t size_;
};

/// Bytes without pattern: hardware may move zeros faster than real data.
struct Buffer : DeviceArray<char> {
  explicit Buffer(std::size_t bytes);
};

__device__ inline std::uint64_t scramble(std::uint64_t value) {
  value *= 0x9e3779b97f4a7c15;
  return (value ^ value >> 32) * 0xd6e8feb86659fd93;
}

__device__ inline unsigned sm_id() {
  unsigned id;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
  return id;
}

/// The SM's cycle count. It wraps, so only differences mean anything.
__device__ inline unsigned now() {
  std::uint64_t cycles;
  asm volatile("mov.u64 %0, %%clock64;" : "=l"(cycles) : : "memory");
  return cycles;
}

__device__ inline std::uint64_t nanoseconds() {
  std::uint64_t time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__device__ inline void spin_until(unsigned start, unsigned cycles) {
  while (now() - start < cycles) {
  }
}

/// Makes the compiler compute `value`, and the warp wait for it, by a store that never happens.
__device__ inline void keep(unsigned value) {
  constexpr unsigned kUnlikely = 0x9e3779b9;
  static __device__ volatile unsigned sink;
  if (value == kUnlikely) {
    sink = sink + 1;
  }
}

}  // namespace probes
