#pragma once

#include <functional>
#include <iosfwd>
#include <optional>
#include <vector>

#include "emulate/grid/block_runner.hpp"
#include "gpusim/emulate.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim::ptx {

/// What is known of a kernel without decoding it.
struct KernelTraits {
  struct Parameter {
    std::uint32_t offset = 0;  ///< When the parameters are packed in one buffer.
    std::uint32_t bytes = 0;
  };

  std::string name;  ///< Mangled.
  std::vector<Parameter> parameters;
  std::uint32_t registers = 0;
  std::uint32_t static_shared_bytes = 0;
  std::uint32_t local_bytes = 0;
  std::uint32_t constant_bytes = 0;
  std::uint32_t architecture = 0;
  Word most_threads = 0;  ///< By its launch bounds; 0 if it has none.
  std::optional<Dim3> required_threads;
  std::optional<Dim3> required_cluster;  ///< From __cluster_dims__.
};

struct KernelLaunch {
  Geometry geometry;  ///< The caller has checked it.
  std::vector<std::vector<std::uint8_t>> arguments;
  bool cooperative = false;

  TraceWriter* trace = nullptr;  ///< If null, the launch is only executed.
  std::uint64_t number = 0;
  std::uint64_t stream = 0;
  bool programmatic = false;
  std::vector<Note> notes;
  std::optional<std::uint32_t> registers;  ///< For the trace, in place of the code's.

  std::ostream* console = nullptr;                    ///< For printf; null drops it.
  Word instruction_limit = kDefaultInstructionLimit;  ///< For each warp.
  /// A block may execute so many times that. An endless loop mostly shows in one warp, while real
  /// programs have blocks whose warps are all long.
  Word block_limit_factor = 8;
  unsigned threads = 1;  ///< The host's. No result depends on them.
  unsigned sm_count = 1;
  Pace pace;
  /// A read just outside a buffer then warns and gives zeros, as a GPU does not fault there.
  bool forgives_near_reads = false;
  std::string_view shared_sized_by = "the launch";  ///< For messages.
  /// Called often, on the calling thread. It may throw, to give the launch up.
  std::function<void(Word blocks_done)> on_progress;
};

struct LaunchOutcome {
  Word warp_instructions = 0;
  /// Races, skipped barriers and near reads that no earlier launch of the kernel has shown.
  std::vector<std::string> warnings;
};

/// A kernel that is ready to be launched, as machine code or as PTX.
class LoadedKernel : protected KernelNames {
 public:
  explicit LoadedKernel(Memory& memory) : memory_(memory) {}
  LoadedKernel(const LoadedKernel&) = delete;
  LoadedKernel& operator=(const LoadedKernel&) = delete;
  ~LoadedKernel() override = default;

  virtual const Conduct& conduct() const = 0;
  /// Throws ThreadError if a thread goes wrong, and the launch is then left out of the trace.
  LaunchOutcome run(const KernelLaunch& launch);

 protected:
  /// Takes the arguments, and fills in the name, the resources and notes on how exact the trace
  /// will be. Returns the bytes of shared memory that a block may touch.
  virtual Word prepare(const KernelLaunch& launch, Address workspace, KernelInfo& info) = 0;
  virtual const KernelCode& code() const = 0;
  virtual Warps make_warps(BlockState& block) const = 0;

 private:
  Address fresh_workspace();
  LaunchOutcome outcome_of(const GridReport& report, const Geometry& geometry,
                           std::vector<Note>& notes);

  Memory& memory_;
  Word launches_ = 0;
  std::vector<Finding> reported_;
};

}  // namespace gpusim::ptx
