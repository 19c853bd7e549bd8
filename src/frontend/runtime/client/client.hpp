// How the client's areas call the server.
#pragma once

#include <cuda_runtime_api.h>
#include <string.h>

#include "protocol.hpp"
#include "status.hpp"

/// Ends the program, with a message that gpusim lacks the function.
extern "C" [[noreturn]] void gpusim_refuse(const char* name);

namespace gpusim::client {

using namespace protocol;

inline uint64_t address_of(const void* pointer) {
  return reinterpret_cast<uint64_t>(pointer);
}

/// For a handler's Out or OptionalOut. An integer may have any width, on either side.
template <typename T>
Range out(T* result) {
  return {address_of(result), sizeof(T)};
}

/// For a handler's std::vector<T>.
template <typename T>
Range items(const T* first, size_t count) {
  return {address_of(first), count * sizeof(T)};
}

/// For a handler's std::string.
inline Range text(const char* characters) {
  return items(characters, characters == nullptr ? 0 : strlen(characters));
}

void append_bytes(Values& values, const void* bytes, uint32_t size);

template <typename T>
void append(Values& values, const T& value) {
  if constexpr (__is_class(T)) {
    append_bytes(values, &value, sizeof value);
  } else {
    const auto number = (uint64_t)value;
    append_bytes(values, &number, sizeof number);
  }
}

cudaError_t send_call(const char* api, const char* operation, const Values& arguments);

/// Runs the server's handler of that operation. `api` names the program's call in messages. The
/// arguments are integers, enumerators, pointers and plain structures.
template <typename... Arguments>
cudaError_t call(const char* api, const char* operation, const Arguments&... arguments) {
  Values values;
  (append(values, arguments), ...);
  return send_call(api, operation, values);
}

/// Returns an error that the client has found, which becomes the thread's last.
inline cudaError_t fail(const char* api, cudaError_t error) {
  return call(api, "fail", error);
}

/// Whether the program has called the runtime, and not only the driver.
bool uses_runtime();
/// For a call of the runtime that the client answers by itself.
void note_runtime_call();

/// While it lives, this thread's calls are made under another name. One that does not start with
/// "cuda" or "__cuda", as the driver's do not, leaves the runtime's last error alone.
class CalledAs {
 public:
  explicit CalledAs(const char* api);
  ~CalledAs();

 private:
  const char* previous_;
};

/// While it lives, stream 0 means this thread's own default stream.
class PerThreadStream {
 public:
  PerThreadStream();
  ~PerThreadStream();

 private:
  bool previous_;
};

template <auto kFunction, typename Result, typename... Parameters>
auto with_per_thread_stream(Result (*)(Parameters...)) -> Result (*)(Parameters...) {
  return [](Parameters... parameters) {
    const PerThreadStream stream;
    return kFunction(parameters...);
  };
}

/// Defines the variant of a function, such as cudaMemcpy_ptds, that a program calls when it is
/// compiled with `--default-stream per-thread`. The loader picks it, so the parameters need not be
/// written again.
#define GPUSIM_PER_THREAD(name, suffix) GPUSIM_PER_THREAD_OF(name, suffix)
#define GPUSIM_PER_THREAD_OF(name, suffix)                           \
  extern "C" decltype(&(name)) gpusim_variant_of_##name() {          \
    return gpusim::client::with_per_thread_stream<&(name)>(&(name)); \
  }                                                                  \
  extern "C" decltype(name) name##suffix __attribute__((ifunc("gpusim_variant_of_" #name)));

// What the areas share.

/// The bytes of a fatbin, a cubin or PTX text, or of the fatbin in a compiler's wrapper.
Range image_at(const void* image);

Operand pointer_operand(const void* pointer, size_t pitch = 0);
Operand symbol_operand(const void* symbol, size_t offset);
CopyRequest copy_request(const Operand& to, const Operand& from, const Extent& extent,
                         cudaMemcpyKind kind);
CopyRequest copy_request(const cudaMemcpy3DParms& parameters);
/// A copy that the host waits for, and one that it does not.
cudaError_t copy(const char* api, const CopyRequest& request);
cudaError_t copy_async(const char* api, const CopyRequest& request, cudaStream_t stream);

LaunchRequest launch_request(const void* function, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes);

}  // namespace gpusim::client
