// Finds the driver API's functions by name.
#include "driver.hpp"

namespace gpusim::client {
namespace {

const DriverFunction* driver_functions;

/// `outcome` is a CUdriverProcAddressQueryResult, or the runtime's equivalent.
CUresult find_driver_function(const char* name, void** address, void* outcome) {
  if (name == nullptr || address == nullptr) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  const DriverFunction* found = driver_functions;
  while (found != nullptr && strcmp(found->name, name) != 0) {
    found = found->next;
  }
  *address = found != nullptr ? found->address : nullptr;
  give_result(static_cast<int*>(outcome), found == nullptr);
  return CUDA_SUCCESS;
}

cudaError_t find_entry_point(const char* api, const char* name, void** address, void* outcome) {
  cuInit(0);
  return find_driver_function(name, address, outcome) == CUDA_SUCCESS
             ? cudaSuccess
             : fail(api, cudaErrorInvalidValue);
}

}  // namespace

DriverFunction::DriverFunction(const char* its_name, void* its_address)
    : name(its_name), address(its_address), next(driver_functions) {
  driver_functions = this;
}

}  // namespace gpusim::client

// A function has the parameters of the headers' version, whichever version is asked for.
#if GPUSIM_API_VERSION >= 12000
GPUSIM_DRIVER(Nothing, cuGetProcAddress,
              (const char* name, void** address, int, cuuint64_t,
               CUdriverProcAddressQueryResult* outcome),
              find_driver_function(name, address, outcome))

extern "C" cudaError_t cudaGetDriverEntryPoint(const char* name, void** address,
                                               unsigned long long /*flags*/,
                                               cudaDriverEntryPointQueryResult* outcome) {
  return find_entry_point(__func__, name, address, outcome);
}

extern "C" cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** address,
                                                        unsigned /*version*/,
                                                        unsigned long long /*flags*/,
                                                        cudaDriverEntryPointQueryResult* outcome) {
  return find_entry_point(__func__, name, address, outcome);
}
#else
GPUSIM_DRIVER(Nothing, cuGetProcAddress, (const char* name, void** address, int, cuuint64_t),
              find_driver_function(name, address, nullptr))

extern "C" cudaError_t cudaGetDriverEntryPoint(const char* name, void** address,
                                               unsigned long long /*flags*/) {
  return find_entry_point(__func__, name, address, nullptr);
}
#endif
