#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

#include "base/file.hpp"
#include "gpusim/kernel_info.hpp"
#include "isa/instruction.hpp"
#include "isa/lanes.hpp"
#include "trace/event.hpp"
#include "trace/trace_file.hpp"

namespace gpusim {

/// Writes a native trace, one kernel at a time. Each finished kernel is in the file at once, so
/// TraceFile::Ending::Optional recovers it if the process is killed.
class TraceWriter {
 public:
  /// Writes to a temporary file without a name, packing lightly; for traces that are read at once.
  TraceWriter();
  /// Writes to `path` as it goes. To have a file appear whole, give the path of an OutputFile.
  explicit TraceWriter(const std::filesystem::path& path);
  TraceWriter(const TraceWriter&) = delete;
  TraceWriter& operator=(const TraceWriter&) = delete;
  ~TraceWriter();

  void set_provenance(const Provenance& provenance);
  /// A note on the whole trace. One that is already there is not repeated.
  void add_note(const Note& note);
  /// Anything but a launch, which KernelWriter::finish() adds. Not while a kernel is open.
  void add_event(const Event& event);

  /// Ends the file, and returns it open for reading. `format` names what it was made from.
  std::shared_ptr<const TraceFile> finish(std::string format = "native");

 private:
  friend class KernelWriter;
  struct State;

  std::unique_ptr<State> state_;
};

/// The order in which a kernel's instructions will be appended. Each warp's own are always in
/// program order. Memory is bounded in all three; the stricter ones are faster.
enum class AppendOrder : std::uint8_t {
  Any,           ///< Regrouped through temporary files.
  BlockByBlock,  ///< Blocks ascend; the warps of a block may interleave.
  WarpByWarp,    ///< Blocks ascend, and so do the warps of each.
};

struct WarpId {
  std::uint64_t block = 0;  ///< Linear index in the grid, x fastest.
  std::uint32_t warp = 0;   ///< Within its block.

  // NOLINTNEXTLINE(modernize-use-nullptr): clang 14 mistakes the generated "< 0".
  auto operator<=>(const WarpId&) const = default;
};

/// Writes one kernel. If it is destroyed before finish(), the kernel is left out of the trace.
class KernelWriter {
 public:
  /// Throws InputError if the grid or the block is empty or past the limits. A number of 0 becomes
  /// the previous kernel's plus one; the counts of blocks and instructions are filled in here.
  KernelWriter(TraceWriter& trace, KernelInfo info, AppendOrder order = AppendOrder::Any);
  KernelWriter(const KernelWriter&) = delete;
  KernelWriter& operator=(const KernelWriter&) = delete;
  ~KernelWriter();

  /// May change until finish(), to add notes for instance. The number of warps in a block may
  /// change only with AppendOrder::Any.
  KernelInfo& info();
  /// May change until finish(); all but the address_sets of an instruction that has been appended.
  KernelCode& code();
  /// Returns its place in the code. Instructions that run in turn pack best when added in turn.
  std::uint32_t add_instruction(Instruction instruction);

  /// One execution, with exactly Instruction::address_sets sets. A set's shape is ignored, so plain
  /// addresses are `{.mask = mask, .offsets = &addresses}`.
  void append(WarpId warp, std::uint32_t instruction, LaneMask mask,
              std::span<const LaneAddresses> address_sets = {});
  /// Consecutive instructions under one mask, none of which has an address set.
  void append_run(WarpId warp, std::uint32_t first, std::uint32_t count, LaneMask mask);

  /// Also adds a warning for each unknown opcode, and one if all global accesses are at address 0.
  void finish();

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace gpusim
