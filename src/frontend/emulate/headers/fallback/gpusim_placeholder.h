// Stands for any function, type or constant of the toolkit's host libraries that a file names and
// the other headers lack. To call one, or to take its value, stops the program with its name. Every
// member belongs to the host, which makes a use in device code an error and never a wrong value.
#pragma once

#include <cuda_runtime.h>

extern "C" [[noreturn]] void gpusim_refuse(const char* name);

struct __gpusim_placeholder {
  const char* name = nullptr;  ///< Null for a variable of the program's, or a result.

  __host__ __gpusim_placeholder() {}
  /// NVTX only marks time for a profiler, so its functions do nothing.
  __host__ __gpusim_placeholder(const char* name, bool is_nvtx) : name(is_nvtx ? nullptr : name) {}
  __host__ __gpusim_placeholder(const __gpusim_placeholder& other) : name(other.name) {}
  __host__ __gpusim_placeholder& operator=(const __gpusim_placeholder& other) {
    name = other.name;
    return *this;
  }
  template <typename T>
  __host__ __gpusim_placeholder(const T&) {}

  /// A status, and through that a number.
  __host__ operator cudaError_t() const { return value<cudaError_t>(); }
  template <typename T>
  __host__ operator T*() const {
    return value<T*>();
  }
  template <typename T, typename = char[__is_class(T) || __is_enum(T) ? 1 : -1]>
  __host__ operator T() const {
    return value<T>();
  }
  template <typename... Arguments>
  __host__ __gpusim_placeholder operator()(const Arguments&...) const {
    return value<__gpusim_placeholder>();
  }

 private:
  template <typename T>
  __host__ T value() const {
    if (name != nullptr) {
      gpusim_refuse(name);
    }
    return {};
  }
};

/// For the functions that name or describe a status.
template <typename... Arguments>
__host__ const char* __gpusim_placeholder_text(const Arguments&...) {
  return "";
}
