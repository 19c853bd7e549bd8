// What a stream, or a node of a graph, does. A value is checked when it is made, holds all that it
// needs, and may be executed any number of times.
#pragma once

#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "runtime/call.hpp"
#include "runtime/modules.hpp"
#include "runtime/streams.hpp"

namespace gpusim::runtime {

struct KernelWork {
  Function* function = nullptr;
  ptx::Geometry geometry;
  std::vector<std::vector<std::uint8_t>> arguments;
  bool cooperative = false;
  bool programmatic = false;
  std::optional<std::int32_t> priority;  ///< Else the stream's.
};

/// Slices of rows, in the memory of the program or of the device.
struct Region {
  Word start = 0;  ///< A pointer of the program's; or an offset, if there is a symbol.
  Word pitch = 0;
  Word slice_pitch = 0;
  const Symbol* symbol = nullptr;
};

struct CopyWork {
  Region to;
  Region from;
  protocol::Extent extent;  ///< Its width is in bytes.
};

struct MemsetWork {
  Region to;
  protocol::Extent extent;  ///< Its width is in bytes.
  std::uint32_t value = 0;
  std::uint32_t element_bytes = 1;
};

struct PrefetchWork {
  Word pointer = 0;
  Word bytes = 0;
  bool to_device = true;
};

struct HostWork {
  Word function = 0;
  Word data = 0;
  std::optional<Handle> callback_stream;  ///< For cudaStreamAddCallback, whose function takes it.
};

/// Tells the trace of memory that Allocations has already provided.
struct AllocateWork {
  Word pointer = 0;
};

/// Tells the trace, and releases the memory.
struct FreeWork {
  Word pointer = 0;
};

struct RecordWork {
  std::shared_ptr<CudaEvent> event;
  bool external = false;  ///< cudaEventRecordExternal.
};

struct WaitWork {
  std::shared_ptr<CudaEvent> event;
  bool external = false;  ///< cudaEventWaitExternal.
};

struct Work {
  std::variant<KernelWork, CopyWork, MemsetWork, PrefetchWork, HostWork, AllocateWork, FreeWork,
               RecordWork, WaitWork>
      what;
  Origin origin;
};

// These throw CudaError as CUDA would refuse the request.
KernelWork kernel_work(Call& call, const protocol::LaunchRequest& request);
CopyWork copy_work(Device& device, const protocol::CopyRequest& request);
MemsetWork memset_work(Device& device, const protocol::MemsetRequest& request);

/// Gives the work to a stream, which executes it at once unless it is being captured.
void submit(Device& device, Stream& stream, const Work& work);
/// Does the work and adds it to the trace. A kernel's fault is not thrown: it skips all later work,
/// and fails the next synchronisation.
void execute(Device& device, Stream& stream, const Work& work);

// What execute() does with each kind.
void run_kernel(Device& device, Stream& stream, const KernelWork& work, const Origin& origin);
void run_copy(Device& device, Stream& stream, const CopyWork& work);
void run_memset(Device& device, Stream& stream, const MemsetWork& work);

/// For a wrong direction that CUDA lets pass.
void warn_of_direction(Call& call, protocol::CopyKind kind, const CopyWork& work);
/// Whether the host waits for the copy, if it is not asynchronous.
bool involves_host(Device& device, const CopyWork& work);

/// Where stream capture diverts work.
class StreamCapture {
 public:
  virtual ~StreamCapture() = default;

  /// Sees all submitted work first, and returns whether it took it. It may throw CudaError.
  virtual bool take(Stream& stream, const Work& work) = 0;
  /// Throws CudaError if a capture forbids the host to wait for, query or time the stream or the
  /// event. With neither, that is the whole device.
  virtual void check_wait(const Stream* stream, const CudaEvent* event) = 0;
  /// The same for a call such as cudaMalloc, which some capture modes forbid.
  virtual void check_unsafe(const Call& call) = 0;
  /// The stream is about to be destroyed.
  virtual void forget(const Stream& stream) = 0;
};

}  // namespace gpusim::runtime
