// A PyTorch extension holds kernels, and host functions that take tensors and launch them. With
// this in place of PyTorch's header those functions compile, so that the kernels can be run. A
// tensor cannot be made: that stops the program.
#pragma once

#include <cuda_runtime.h>
#include <stdint.h>

#include <tuple>
#include <vector>

extern "C" [[noreturn]] void gpusim_refuse(const char* name);

// clang-format off
#define GPUSIM_TORCH(Result, name) \
  template <typename... Arguments> Result name(const Arguments&...) const { gpusim_refuse("torch::Tensor::" #name); }
#define GPUSIM_TORCH_FACTORY(name) \
  template <typename... Arguments> Tensor name(const IntArrayRef&, const Arguments&...) { gpusim_refuse("torch::" #name); } \
  template <typename... Arguments> Tensor name##_like(const Arguments&...) { gpusim_refuse("torch::" #name "_like"); }

namespace torch {

enum ScalarType {
  kByte, kUInt8 = kByte, kInt8, kInt, kInt32 = kInt, kLong, kInt64 = kLong, kBool, kBFloat16,
  kHalf, kFloat16 = kHalf, kFloat, kFloat32 = kFloat, kDouble, kFloat64 = kDouble
};
enum DeviceType { kCPU, kCUDA };

struct IntArrayRef : std::vector<int64_t> {
  IntArrayRef(int64_t size) : vector{size} {}
  IntArrayRef(const std::vector<int64_t>& sizes) : vector(sizes) {}
  template <typename... Sizes> IntArrayRef(int64_t first, int64_t second, Sizes...) : vector{first, second} {}
};

struct Device {
  Device(DeviceType = kCUDA, int = 0) {}
  GPUSIM_TORCH(bool, is_cuda) GPUSIM_TORCH(int, index) GPUSIM_TORCH(DeviceType, type)
  GPUSIM_TORCH(bool, operator==)
};

struct TensorOptions {
  GPUSIM_TORCH(TensorOptions, dtype) GPUSIM_TORCH(TensorOptions, device)
};

struct Tensor {
  GPUSIM_TORCH(int64_t, size)       GPUSIM_TORCH(int64_t, stride)       GPUSIM_TORCH(int64_t, numel)
  GPUSIM_TORCH(int64_t, dim)        GPUSIM_TORCH(IntArrayRef, sizes)    GPUSIM_TORCH(bool, is_cuda)
  GPUSIM_TORCH(bool, is_contiguous) GPUSIM_TORCH(Device, device)        GPUSIM_TORCH(Device, type)
  GPUSIM_TORCH(ScalarType, dtype)   GPUSIM_TORCH(ScalarType, scalar_type)
  GPUSIM_TORCH(TensorOptions, options)
  GPUSIM_TORCH(Tensor, contiguous)  GPUSIM_TORCH(Tensor, clone)         GPUSIM_TORCH(Tensor, to)
  GPUSIM_TORCH(Tensor, cuda)        GPUSIM_TORCH(Tensor, cpu)           GPUSIM_TORCH(Tensor, zero_)
  template <typename T = void> T* data_ptr() const { gpusim_refuse("torch::Tensor::data_ptr"); }
  template <typename T> T* data() const { return data_ptr<T>(); }
};

GPUSIM_TORCH_FACTORY(empty) GPUSIM_TORCH_FACTORY(zeros) GPUSIM_TORCH_FACTORY(ones) GPUSIM_TORCH_FACTORY(full)
inline TensorOptions dtype(ScalarType) { return {}; }
inline TensorOptions device(Device) { return {}; }

namespace cuda {
inline cudaStream_t getCurrentCUDAStream() { return nullptr; }
}  // namespace cuda

}  // namespace torch

namespace at = torch;
namespace c10 = torch;

#define TORCH_CHECK(...) void()
#define AT_ASSERTM(...) void()
#define C10_CUDA_CHECK(call) void(call)
#define C10_CUDA_KERNEL_LAUNCH_CHECK() void()
#define AT_DISPATCH_FLOATING_TYPES(type, name, ...) do { using scalar_t = float; (__VA_ARGS__)(); } while (0)
#define AT_DISPATCH_FLOATING_TYPES_AND_HALF AT_DISPATCH_FLOATING_TYPES
#define AT_DISPATCH_ALL_TYPES AT_DISPATCH_FLOATING_TYPES
// The bindings become the body of a template that nothing instantiates.
#define PYBIND11_MODULE(name, module) template <typename Module> void __gpusim_bindings(Module& module)
// clang-format on
