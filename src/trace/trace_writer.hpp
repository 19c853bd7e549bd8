#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <span>

#include "gpusim/kernel_info.hpp"
#include "isa/instruction.hpp"
#include "trace/native/data_writer.hpp"
#include "trace/native/regrouper.hpp"
#include "trace/native/shape_table.hpp"
#include "trace/trace_file.hpp"

namespace gpusim {

/// Registers per thread, for a trace that does not say.
constexpr std::uint32_t kAssumedRegisters = 32;

/// A launch of one warp, for a trace that does not give the size; its reader enlarges it to fit.
inline KernelInfo assumed_launch(const std::string& name = "kernel") {
  return {.name = name, .block = {kWarpSize}, .registers_per_thread = kAssumedRegisters};
}

/// Writes a native trace, one kernel at a time. Each finished kernel is in the file at once, but
/// for the code and the data that an earlier one has put there.
class TraceWriter {
 public:
  /// Writes to a temporary file without a name, packing lightly; for traces that are read at once.
  TraceWriter();
  /// Writes to `path` as it goes. To have a file appear whole, give the path of an OutputFile.
  explicit TraceWriter(const std::filesystem::path& path);

  /// `check` may throw to refuse a kernel before any of its instructions are appended.
  void set_launch_check(std::function<void(const KernelInfo&)> check) {
    launch_check_ = std::move(check);
  }
  /// Throws what a KernelWriter would for this launch.
  void check_launch(const KernelInfo& info) const;

  void set_provenance(const Provenance& provenance);
  /// A note on the whole trace. One that is already there is not repeated.
  void add_note(const Note& note);
  /// Anything but a launch, which KernelWriter::finish() adds. Not while a kernel is open.
  void add_event(const Event& event);
  /// Adds a kernel of another native file as a launch on `stream`, without unpacking its warps.
  void add_kernel(const TraceFile& source, std::size_t kernel, std::uint64_t stream);

  /// What has been written, open for reading until finish(). Each call adds what is new to the same
  /// object, which no other thread may be using then. Not while a kernel or a graph is open.
  std::shared_ptr<const TraceFile> so_far();

  /// Ends the file, and returns it open for reading. `format` names what it was made from.
  std::shared_ptr<const TraceFile> finish(std::string format = "native");

 private:
  friend class KernelWriter;

  SectionWriter& between_kernels();
  /// Checks the launch, and begins its data.
  void begin_kernel(const KernelInfo& info);
  void write_events();
  void write_notes();
  std::uint64_t write_code_once(const KernelCode& code);
  /// Writes the sections that follow a kernel's data.
  void end_kernel(const KernelInfo& info, KernelCode& code, std::span<const TensorMap> tensor_maps);

  SectionWriter output_;
  DataWriter data_{output_};
  std::shared_ptr<TraceFile> so_far_;
  std::function<void(const KernelInfo&)> launch_check_;
  bool kernel_open_ = false;
  std::uint64_t last_kernel_number_ = 0;
  std::vector<Event> events_;
  std::vector<Note> notes_;
  std::size_t notes_written_ = 0;
  StoredParts<std::uint64_t> code_offsets_{std::size_t{1} << 16};
};

/// The order in which a kernel's instructions will be appended. Each warp's own are always in
/// program order. Memory is bounded in all three; the stricter ones are faster.
enum class AppendOrder : std::uint8_t {
  Any,           ///< Regrouped through temporary files.
  BlockByBlock,  ///< Blocks ascend; the warps of a block may interleave.
  WarpByWarp,    ///< Blocks ascend, and so do the warps of each.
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
  KernelInfo& info() { return info_; }
  /// May change until finish(); all but the address_sets of an instruction that has been appended.
  KernelCode& code() { return code_; }
  /// Has finish() put a Programmatic event before the launch.
  void make_programmatic() { programmatic_ = true; }
  /// Returns its index in the code. Instructions that run in turn pack best when added in turn.
  std::uint32_t add_instruction(Instruction instruction);
  /// Returns its index, for BulkCopy::map; an equal map has the same. Throws InputError if the map
  /// has a fault.
  std::uint32_t add_tensor_map(const TensorMap& map);
  /// The same, but it always has the next index.
  std::uint32_t append_tensor_map(const TensorMap& map);
  std::span<const TensorMap> tensor_maps() const { return tensor_maps_; }
  /// Takes the code and the tensor maps of a kernel whose executions are to be appended.
  void copy_tables(const KernelReader& kernel);

  /// One execution, with exactly Instruction::address_sets sets. A set's shape is ignored, so plain
  /// addresses are `{.mask = mask, .offsets = &addresses}`.
  void append(WarpId warp, std::uint32_t instruction, LaneMask mask,
              std::span<const LaneAddresses> address_sets = {});
  /// Consecutive instructions under one mask, none of which has an address set.
  void append_run(WarpId warp, std::uint32_t first, std::uint32_t count, LaneMask mask);

  /// Also adds a warning for each unknown opcode, and one if all global accesses are at address 0.
  /// Marks the kernel incomplete if it executes an instruction that lacks its arguments.
  void finish();

 private:
  /// What is kept for each static instruction.
  struct Site {
    std::uint64_t runs_started = 0;
    std::uint64_t runs_ended = 0;
    std::array<std::uint32_t, 2> last_shapes{};
  };

  void check_run(std::uint32_t first, std::uint32_t count);
  void append_step(WarpId warp, const Step& step);
  void drain();
  void add_warnings();

  TraceWriter& trace_;
  KernelInfo info_;
  KernelCode code_;
  std::vector<TensorMap> tensor_maps_;
  std::multimap<Address, std::uint32_t> maps_by_address_;
  AppendOrder order_;
  std::vector<Site> sites_;
  ShapeTable shapes_;
  Regrouper regrouper_;
  StreamEncoder encoder_{trace_.data_, code_, info_};
  std::uint64_t held_block_ = 0;
  std::uint64_t global_loads_ = 0;
  bool any_global_load_address_ = false;
  bool programmatic_ = false;
  bool finished_ = false;
};

}  // namespace gpusim
