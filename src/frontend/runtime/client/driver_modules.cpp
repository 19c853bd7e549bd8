// The driver API's modules, and its libraries, which are the same thing here.
#include <stdio.h>

#include "driver.hpp"
#include "graph_requests.hpp"
#include "reply.hpp"

/// It holds one input, which is also its output.
struct CUlinkState_st {
  Range image;
};

namespace {

/// The caller frees it. A NUL follows the bytes. Its address is 0 if the file cannot be read.
Range read_image(const char* path) {
  FILE* const file = path != nullptr ? fopen(path, "rb") : nullptr;
  if (file == nullptr) {
    return {};
  }
  const long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  rewind(file);
  char* const bytes = size >= 0 ? static_cast<char*>(calloc(size + 1, 1)) : nullptr;
  const Range image = items(bytes, bytes != nullptr ? fread(bytes, 1, size, file) : 0);
  fclose(file);
  return image;
}

template <typename Module>
cudaError_t load_image(const char* api, Module* module, const void* image) {
  return image == nullptr ? fail(api, cudaErrorInvalidValue)
                          : call(api, "load module", out(module), image_at(image));
}

template <typename Module>
cudaError_t load_file(const char* api, Module* module, const char* path) {
  const Range image = read_image(path);
  const cudaError_t error = image.address == 0 ? fail(api, cudaErrorFileNotFound)
                                               : call(api, "load module", out(module), image);
  free(pointer_at<void*>(image.address));
  return error;
}

/// No compiler runs at this point, so the logs are empty and the other options change nothing.
CUresult clear_logs(unsigned count, const CUjit_option* options, void** values) {
  for (unsigned each = 0; each < count; ++each) {
    const bool is_log =
        options[each] == CU_JIT_INFO_LOG_BUFFER || options[each] == CU_JIT_ERROR_LOG_BUFFER;
    if (is_log && values[each] != nullptr) {
      *static_cast<char*>(values[each]) = '\0';
    } else if (options[each] == CU_JIT_WALL_TIME) {
      values[each] = nullptr;
    }
  }
  return CUDA_SUCCESS;
}

CUresult add_to_link(CUlinkState link, Range image) {
  if (link == nullptr || image.address == 0) {
    return link == nullptr ? CUDA_ERROR_INVALID_HANDLE : CUDA_ERROR_FILE_NOT_FOUND;
  }
  if (link->image.address != 0) {
    gpusim_refuse("cuLinkComplete with several inputs");
  }
  link->image = image;
  return CUDA_SUCCESS;
}

Range copy_of_image(const void* data, size_t size) {
  void* const copy = data != nullptr ? calloc(size + 1, 1) : nullptr;
  return {address_of(copy != nullptr ? memcpy(copy, data, size) : nullptr), size};
}

CUresult complete_link(CUlinkState link, void** image, size_t* size) {
  if (link == nullptr || link->image.address == 0) {
    return CUDA_ERROR_INVALID_HANDLE;
  }
  give_result(size, link->image.bytes);
  return give_result(image, pointer_at<void*>(link->image.address));
}

CUresult destroy_link(CUlinkState link) {
  if (link == nullptr) {
    return CUDA_ERROR_INVALID_HANDLE;
  }
  free(pointer_at<void*>(link->image.address));
  delete link;
  return CUDA_SUCCESS;
}

/// Gives the number of a module's kernels, or the first `room` of them.
cudaError_t list_kernels(const char* api, const void* module, unsigned* count, void* kernels,
                         size_t room) {
  Reply* reply = nullptr;
  const cudaError_t error = count == nullptr && kernels == nullptr
                                ? fail(api, cudaErrorInvalidValue)
                                : fetch(api, "module functions", module, reply);
  if (error == cudaSuccess && count != nullptr) {
    *count = static_cast<unsigned>(reply->size / sizeof(CUfunction));
  } else if (error == cudaSuccess) {
    room *= sizeof(CUfunction);
    memcpy(kernels, reply->bytes, room < reply->size ? room : reply->size);
  }
  return error;
}

}  // namespace

#define GPUSIM_JIT_OPTIONS unsigned count, CUjit_option *options, void **values

GPUSIM_DRIVER(Context, cuModuleLoad, (CUmodule * module, const char* path),
              load_file(api, module, path))
GPUSIM_DRIVER(Context, cuModuleLoadData, (CUmodule * module, const void* image),
              load_image(api, module, image))
GPUSIM_DRIVER(Context, cuModuleLoadFatBinary, (CUmodule * module, const void* image),
              load_image(api, module, image))
GPUSIM_DRIVER(Context, cuModuleLoadDataEx,
              (CUmodule * module, const void* image, GPUSIM_JIT_OPTIONS),
              (clear_logs(count, options, values), load_image(api, module, image)))
GPUSIM_DRIVER(Init, cuModuleUnload, (CUmodule module), call(api, "unload module", module))
GPUSIM_DRIVER(Init, cuModuleGetFunction, (CUfunction * function, CUmodule module, const char* name),
              call(api, "module function", out(function), module, text(name)))
GPUSIM_DRIVER(Init, cuModuleGetGlobal,
              (CUdeviceptr * pointer, size_t* bytes, CUmodule module, const char* name),
              call(api, "module variable", out(pointer), out(bytes), module, text(name), false))
GPUSIM_DRIVER(Init, cuModuleGetFunctionCount, (unsigned* count, CUmodule module),
              list_kernels(api, module, count, nullptr, 0))
GPUSIM_DRIVER(Init, cuModuleEnumerateFunctions,
              (CUfunction * functions, unsigned room, CUmodule module),
              list_kernels(api, module, nullptr, functions, room))

GPUSIM_DRIVER(Context, cuLinkCreate, (GPUSIM_JIT_OPTIONS, CUlinkState* link),
              link == nullptr ? CUDA_ERROR_INVALID_VALUE
                              : (*link = new CUlinkState_st{}, clear_logs(count, options, values)))
GPUSIM_DRIVER(Context, cuLinkAddData,
              (CUlinkState link, CUjitInputType, void* data, size_t size, const char*, unsigned,
               CUjit_option*, void**),
              add_to_link(link, copy_of_image(data, size)))
GPUSIM_DRIVER(Context, cuLinkAddFile,
              (CUlinkState link, CUjitInputType, const char* path, unsigned, CUjit_option*, void**),
              add_to_link(link, read_image(path)))
GPUSIM_DRIVER(Context, cuLinkComplete, (CUlinkState link, void** image, size_t* size),
              complete_link(link, image, size))
GPUSIM_DRIVER(Init, cuLinkDestroy, (CUlinkState link), destroy_link(link))

#if GPUSIM_API_VERSION >= 12000
GPUSIM_DRIVER(Init, cuLibraryLoadData,
              (CUlibrary * library, const void* image, CUjit_option* options, void** values,
               unsigned count, CUlibraryOption*, void**, unsigned),
              (clear_logs(count, options, values), load_image(api, library, image)))
GPUSIM_DRIVER(Init, cuLibraryLoadFromFile,
              (CUlibrary * library, const char* path, CUjit_option* options, void** values,
               unsigned count, CUlibraryOption*, void**, unsigned),
              (clear_logs(count, options, values), load_file(api, library, path)))
GPUSIM_DRIVER(Init, cuLibraryUnload, (CUlibrary library), call(api, "unload module", library))
GPUSIM_DRIVER(Init, cuLibraryGetKernel, (CUkernel * kernel, CUlibrary library, const char* name),
              call(api, "module function", out(kernel), library, text(name)))
GPUSIM_DRIVER(Init, cuLibraryGetKernelCount, (unsigned* count, CUlibrary library),
              list_kernels(api, library, count, nullptr, 0))
GPUSIM_DRIVER(Init, cuLibraryEnumerateKernels,
              (CUkernel * kernels, unsigned room, CUlibrary library),
              list_kernels(api, library, nullptr, kernels, room))
GPUSIM_DRIVER(Context, cuLibraryGetModule, (CUmodule * module, CUlibrary library),
              give_result(module, static_cast<void*>(library)))
GPUSIM_DRIVER(Context, cuLibraryGetGlobal,
              (CUdeviceptr * pointer, size_t* bytes, CUlibrary library, const char* name),
              call(api, "module variable", out(pointer), out(bytes), library, text(name), false))
GPUSIM_DRIVER(Init, cuLibraryGetManaged,
              (CUdeviceptr * pointer, size_t* bytes, CUlibrary library, const char* name),
              call(api, "module variable", out(pointer), out(bytes), library, text(name), true))
#endif

#if CUDART_VERSION >= 12080 && !defined(GPUSIM_STAND_INS)
extern "C" {

cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* image, cudaJitOption*, void**,
                                unsigned, cudaLibraryOption*, void**, unsigned) {
  return load_image(__func__, library, image);
}

cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t* library, const char* path, cudaJitOption*,
                                    void**, unsigned, cudaLibraryOption*, void**, unsigned) {
  return load_file(__func__, library, path);
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
  return call(__func__, "unload module", library);
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library, const char* name) {
  return call(__func__, "module function", out(kernel), library, text(name));
}

cudaError_t cudaLibraryGetGlobal(void** pointer, size_t* bytes, cudaLibrary_t library,
                                 const char* name) {
  return call(__func__, "module variable", out(pointer), out(bytes), library, text(name), false);
}
}
#endif
