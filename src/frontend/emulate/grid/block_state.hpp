// What a thread block has beside its warps, whether those run machine code or PTX.
#pragma once

#include <functional>

#include "emulate/execute/console.hpp"
#include "emulate/execute/memory.hpp"
#include "emulate/grid/cluster_state.hpp"
#include "emulate/grid/overlay.hpp"
#include "emulate/grid/pace.hpp"
#include "emulate/grid/race_detector.hpp"
#include "gpusim/error.hpp"

namespace gpusim::ptx {

/// Something that a thread did has ended its launch. The message names the line and the thread.
struct ThreadError : InputError {
  ThreadError(const std::string& message, Fault::Kind its_kind, std::string its_cuda_text)
      : InputError(message), kind(its_kind), cuda_text(std::move(its_cuda_text)) {}

  Fault::Kind kind;
  std::string cuda_text;  ///< What CUDA prints for a failed assert.
};

/// A block that runs ahead of its turn has come to something that it can do only in its turn.
struct OutOfTurn {};

/// What a kernel's code may do, as far as it decides how blocks can be run.
struct Conduct {
  /// A warp may have to wait for another. If not, each runs to its end before the next starts.
  bool warps_take_turns = false;
  bool may_wait_for_blocks = false;  ///< It has atomics or volatile loads on global memory.
  bool uses_grid_workspace = false;  ///< It needs a cooperative launch, or asks if it has one.
  bool resizes_registers = false;    ///< It has setmaxnreg, and so may write any register.
  bool reads_textures = false;
  bool writes_surfaces = false;
  unsigned shared_granule = 4;  ///< The narrowest access to shared memory, up to a word.
};

/// What the blocks of a launch have in common.
struct Grid {
  const Geometry geometry;
  const Conduct conduct;
  const KernelNames& names;
  Memory& memory;
  Console& console;
  Word shared_bytes = 0;       ///< That each block may touch.
  Word instruction_limit = 0;  ///< For one block.
  Word warp_instruction_limit = 0;
  unsigned sm_count = 1;
  Pace pace;
  bool forgives_near_reads = false;
  Address workspace = 0;  ///< Of a cooperative launch, and else null.
  /// Called from time to time within a long block, unless it runs ahead of its turn.
  std::function<void()> on_long_block;
};

/// What some blocks did, beside their steps and their stores.
struct GridReport {
  Word instructions = 0;
  bool polled = false;  ///< A loop that seemed to wait has yielded to other warps.
  bool called_runtime = false;
  bool read_clock = false;
  bool slept = false;
  bool wrote_new_buffer = false;  ///< One that no earlier block of the launch wrote.
  std::vector<Finding> findings;

  void add(const GridReport& later);
};

/// How a block is to be run.
struct Turn {
  std::uint64_t block = 0;
  StepSink* steps = nullptr;  ///< Null if it is not traced.
  bool checks_races = false;
  /// For one that runs ahead of its turn: it takes the block's stores.
  Overlay* overlay = nullptr;
  Word most_instructions = 0;  ///< With an overlay, after which the block gives up.
};

class BlockState {
 public:
  BlockState(const Grid& its_grid, ClusterState& its_cluster, unsigned its_rank);

  void start(const Turn& its_turn);

  /// `by_warp` is all that the warp has executed. Throws Fault at the limit on instructions.
  void count(Word instructions, Word by_warp, LaneMask lanes) {
    report.instructions += instructions;
    if (report.instructions > checkpoint_) [[unlikely]] {
      pass_checkpoint(by_warp, lowest_bit(lanes));
    }
  }

  /// Whether an access to this global buffer must go through the overlay. Only buffers that the
  /// launch writes need to, and blocks that run in their turn find out which those are.
  bool is_overlaid(Buffer& buffer, AccessKind kind) {
    if (buffer.written_in == launch_) {
      return turn.overlay != nullptr;
    }
    if (kind != AccessKind::Read) {
      require_turn();
      buffer.written_in = launch_;
      report.wrote_new_buffer = true;
    }
    return false;
  }
  std::uint8_t* global_bytes(Buffer& buffer, Word offset, unsigned bytes, AccessKind kind) {
    std::uint8_t* pointer = buffer.data.get() + offset;
    if (is_overlaid(buffer, kind)) {
      turn.overlay->locate(buffer, {&offset, 1}, bytes, kind, {&pointer, 1});
    }
    return pointer;
  }
  /// Throws OutOfTurn if the block runs ahead.
  void require_turn() const;

  /// Throws Fault, or warns of a near read and returns zeros for it.
  std::uint8_t* stray(const StrayAccess& access, unsigned warp, Location location);
  void warn(Finding finding);
  /// Throws ThreadError.
  [[noreturn]] void fail(const Fault& fault, unsigned warp, Location location) const;

  /// What a warp reads as clock64() or as the global timer, after so many cycles of its own.
  Word read_clock(Word cycles) {
    report.read_clock = true;
    return cycles;
  }
  Word read_timer(Word cycles) { return grid.pace.nanoseconds(read_clock(cycles)); }

  std::span<std::uint8_t> shared() { return std::span(shared_).first(grid.shared_bytes); }
  unsigned sm() const { return static_cast<unsigned>(turn.block % grid.sm_count); }

  const Grid& grid;
  ClusterState& cluster;
  const unsigned rank;
  bool has_ended = false;
  /// The groups of wgmma that each warp has committed; the greatest number once it has exited.
  std::vector<Word> committed_products;
  Turn turn;
  GridReport report;
  RaceDetector races;
  std::string failed_assertion;  ///< As CUDA prints it.

 private:
  void pass_checkpoint(Word by_warp, unsigned lane);
  void set_checkpoint();

  const std::uint64_t launch_ = grid.memory.launches;
  std::vector<std::uint8_t> shared_;
  Word checkpoint_ = 0;
  std::array<std::uint8_t, 32> zeros_{};
};

/// What a thread is doing when its `whole`, such as "block", reaches the limit on instructions.
Fault endless_loop(unsigned lane, std::string_view whole, Word limit, bool may_be_waiting);

}  // namespace gpusim::ptx
