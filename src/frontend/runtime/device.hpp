#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <typeindex>

#include "config/gpu_config.hpp"
#include "gpusim/trace_program.hpp"
#include "runtime/allocations.hpp"
#include "runtime/errors.hpp"
#include "runtime/messages.hpp"
#include "runtime/modules.hpp"
#include "runtime/recorder.hpp"
#include "runtime/stopwatch.hpp"
#include "runtime/streams.hpp"
#include "runtime/work.hpp"

namespace gpusim::runtime {

/// Where a CUDA array keeps its elements, in rows of a buffer.
struct ArrayLayout {
  Region region;
  protocol::Extent extent;  ///< In elements, and at least 1 each way.
  Word element_bytes = 1;
};

/// The state of the GPU that the program sees. Work is executed when it is submitted, so the host
/// never has anything to wait for.
class Device {
 public:
  Device(const ProgramRequest& asked, Program& running, Recorder& trace,
         const std::filesystem::path& executable);

  /// The state of an area of the API, made on first use and destroyed by cudaDeviceReset. It is
  /// constructed from the Device, or from nothing.
  template <typename Part>
  Part& part() {
    std::shared_ptr<void>& held = parts_[typeid(Part)];
    if (!held) {
      if constexpr (std::is_constructible_v<Part, Device&>) {
        held = std::make_shared<Part>(*this);
      } else {
        held = std::make_shared<Part>();
      }
    }
    return *static_cast<Part*>(held.get());
  }

  /// Allocates, under the name of the variable that the program keeps the pointer in.
  Allocation& allocate(const Origin& origin, MemoryKind kind, Word bytes);
  /// A module's variable. Throws CudaError if it has none of that name.
  ptx::Buffer& variable(const Symbol& symbol);
  /// The pointer by which the program and its kernels reach it.
  Word address_of(const Symbol& symbol) { return variable(symbol).start; }
  /// Tells the trace of the module's variables that it does not know yet.
  void trace_variables(Module& module);

  /// The host waits for a stream, for an event, or with neither for the whole device. This delivers
  /// the kernels' output, and throws CudaError if one has faulted. It adds nothing to the trace.
  void await(const Stream* stream = nullptr, const CudaEvent* event = nullptr);
  /// These also add the wait to the trace.
  void synchronize();
  void synchronize(const Stream& stream);
  /// For a call that stream capture may forbid.
  void check_unsafe(const Call& call) const;
  void reset(const Origin& origin);

  /// Also notices an interruption, and then throws ProgramEnded.
  void report_progress(const ProgramProgress& progress);
  /// Says that the program runs next, if anything else has been reported.
  void end_progress();

  const ProgramRequest& request;
  const GpuConfig gpu;
  const protocol::DeviceFacts facts;
  Program& program;
  Recorder& recorder;
  Messages messages;
  Errors errors;
  ptx::Memory memory{ptx::Placement::AsCudaMalloc};
  Allocations allocations;
  Modules modules;
  Streams streams;
  Stopwatch stopwatch;
  std::vector<Word> managed_symbols;

  // Parts set these, and cudaDeviceReset clears them.
  StreamCapture* capture = nullptr;
  std::function<ArrayLayout(Handle)> array_layout;

 private:
  std::map<std::type_index, std::shared_ptr<void>> parts_;
  Word allocation_count_ = 0;
  bool shows_progress_ = true;
};

}  // namespace gpusim::runtime
