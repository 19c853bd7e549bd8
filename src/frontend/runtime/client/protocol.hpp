// What the client, which is linked into the program, and the server in gpusim say to each other.
// Each message is one packet on a socket pair. Bulk data goes through the window: the start of a
// file in memory that both map, whose rest holds pinned and managed memory.
//
// The client compiles this as C++17 with the program's compiler, so it uses only C headers.
#pragma once

#include <stdint.h>

#include "status.hpp"

namespace gpusim::protocol {

/// Holds "VERSION SOCKET FILE": kVersion, and two inherited descriptors.
constexpr const char* kVariable = "GPUSIM_RUNTIME";
/// A program may have been linked by another release. Raise this when any message changes.
constexpr int kVersion = 2;

constexpr uint64_t kWindowBytes = uint64_t{1} << 20;
constexpr unsigned kMostFrames = 24;
constexpr unsigned kMostValueBytes = 2048;

/// A series of values, each after its size in four bytes. Numbers and pointers take eight.
struct Values {
  uint32_t size = 0;
  uint8_t bytes[kMostValueBytes];
};

/// A range of the program's memory, for the server to read or to fill.
struct Range {
  uint64_t address = 0;
  uint64_t bytes = 0;
};

/// Rows of `width` bytes in the program's memory. They are packed in the window.
struct Rows {
  uint64_t address = 0;
  uint64_t width = 0;
  uint64_t count = 1;
  uint64_t pitch = 0;
};

struct ClientMessage {
  enum class Kind : uint8_t {
    Call,    ///< The server answers with orders, of which the last is Return.
    Done,    ///< An order has been carried out, or has `failed`.
    Signal,  ///< The program is about to die of `signal`.
  };

  Kind kind = Kind::Call;
  bool failed = false;
  bool per_thread_stream = false;  ///< Whether stream 0 means the thread's own default stream.
  int32_t signal = 0;
  uint64_t thread = 0;   ///< Numbered from 1, in the order of their first calls.
  uint64_t address = 0;  ///< That the program failed to access.
  uint32_t frame_count = 0;
  uint64_t frames[kMostFrames];  ///< Return addresses as the executable's file has them.
  char api[64];                  ///< The function that the program called.
  char operation[48];            ///< The name under which the server has its handler.
  Values arguments;
};

struct Order {
  enum class Kind : uint8_t {
    Return,         ///< status; results holds an address and then its bytes for each output.
    Read,           ///< rows.
    Write,          ///< rows.
    ReadArguments,  ///< rows.address is an array of pointers; the window has rows.count Ranges,
                    ///< each saying where in the window an argument goes.
    Map,            ///< rows.address and rows.width, from `offset` in the file.
    Unmap,          ///< rows.address and rows.width.
    RunFunction,    ///< function(data), or function(stream, status, data) if is_stream_callback.
    Print,          ///< rows.width bytes of the window, to standard output; then it is flushed.
    Exit,           ///< With `status`, after flushing its streams.
  };

  Kind kind = Kind::Return;
  bool is_stream_callback = false;
  int32_t status = 0;
  Rows rows;
  uint64_t offset = 0;
  uint64_t function = 0;
  uint64_t data = 0;
  uint64_t stream = 0;
  Values results;
};

struct Extent {
  uint64_t width = 0;
  uint64_t height = 1;
  uint64_t depth = 1;
};

/// One end of a copy, or the target of a memset.
struct Operand {
  enum class Kind : uint8_t { Pointer, Symbol, Array };

  Kind kind = Kind::Pointer;
  uint64_t handle = 0;  ///< The pointer, the symbol's address on the host, or the array.
  uint64_t x = 0;       ///< In bytes, but see CopyRequest::in_elements.
  uint64_t y = 0;
  uint64_t z = 0;
  uint64_t pitch = 0;  ///< Of a pointer, if there is more than one row.
  uint64_t rows = 0;   ///< In each slice of a pointer, if there is more than one slice.
};

/// As cudaMemcpyKind.
enum class CopyKind : int32_t { HostToHost, HostToDevice, DeviceToHost, DeviceToDevice, Default };

struct CopyRequest {
  Operand to;
  Operand from;
  Extent extent;
  CopyKind kind = CopyKind::Default;
  /// As in cudaMemcpy3D: an array's x counts its elements, and so does the width if there is one.
  bool in_elements = false;
};

struct MemsetRequest {
  Operand to;
  Extent extent;  ///< Its width counts elements.
  uint32_t value = 0;
  uint32_t element_bytes = 1;
};

struct Size3 {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;
};

struct LaunchRequest {
  uint64_t function = 0;  ///< The kernel's address on the host, or a handle from Modules.
  Size3 grid;
  Size3 block;
  Size3 cluster;
  uint64_t shared_bytes = 0;
  uint64_t arguments = 0;  ///< An array with a pointer to each argument.
  Range packed_arguments;  ///< Or all of them at their offsets, as `extra` gives them.
  bool has_cluster = false;
  bool cooperative = false;
  bool programmatic = false;
  bool has_priority = false;
  bool by_chevrons = false;  ///< Written with <<<>>>, which returns no error.
  int32_t priority = 0;
  /// For an empty or oversized grid or block. The runtime said InvalidConfiguration before CUDA 13.
  Status shape_error = Status::InvalidValue;
};

/// Numbered as cudaDeviceAttr and CUdevice_attribute are.
constexpr int kAttributeCount = 160;

struct DeviceFacts {
  char name[256];
  uint64_t memory_bytes;
  int32_t attributes[kAttributeCount];
};

struct FunctionFacts {
  uint64_t static_shared_bytes;
  uint64_t constant_bytes;
  uint64_t local_bytes;
  int32_t most_threads;
  int32_t registers;
  int32_t architecture;
  int32_t most_dynamic_shared_bytes;
  int32_t carve_out;
  Size3 required_cluster;  ///< Zeros if there is none.
  bool allows_large_clusters;
};

/// The arguments of cuTensorMapEncodeTiled or cuTensorMapEncodeIm2col.
struct TensorMapRequest {
  uint64_t address = 0;
  uint32_t rank = 0;
  int64_t type = 0;
  int64_t interleave = 0;
  int64_t swizzle = 0;
  int64_t promotion = 0;
  int64_t fill = 0;
  uint32_t box[5] = {};  ///< For im2col, the channels and the pixels.
  uint64_t sizes[5] = {};
  uint64_t strides[4] = {};
  uint32_t element_strides[5] = {};
  int32_t lower_corner[3] = {};
  int32_t upper_corner[3] = {};
  bool is_im2col = false;
};

/// As cudaMemoryType.
enum class MemoryType : int32_t { Unregistered, Host, Device, Managed };

struct PointerFacts {
  MemoryType type;
  uint32_t flags;  ///< Those that pinned memory was allocated or registered with.
  uint64_t device_pointer;
  uint64_t host_pointer;
  Range allocation;
};

}  // namespace gpusim::protocol
