#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "trace/execution_log.hpp"
#include "trace/text/execution_form.hpp"
#include "trace/text/hopper_warnings.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim {

/// The variables of every address, in the order of Names::variables. One follows for each
/// enclosing repeat.
enum class Variable : std::uint8_t { Lane, Thread, GridThread, Warp, Block, Rank, Cluster, Trip };
constexpr auto kVariableNames = std::to_array<std::string_view>(
    {"lane", "thread", "gid", "warp", "block", "rank", "cluster", "i"});

constexpr std::uint64_t mask_of(Variable variable) {
  return std::uint64_t{1} << static_cast<unsigned>(variable);
}
constexpr std::uint64_t kLaneVariables =
    mask_of(Variable::Lane) | mask_of(Variable::Thread) | mask_of(Variable::GridThread);

/// A line of a text trace that executes something, or a repeat with the lines inside it.
struct Statement {
  std::uint64_t line = 0;
  ExecutionForm execution;
  /// The instructions that it runs in turn; a repeat has none.
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  /// Stands in for `first` on the last repeat.
  std::uint32_t last_time = 0;
  /// A `run`: its mask holds even past the end of the block, and its addresses may hold ranks.
  bool is_exact = false;
  std::vector<Statement> body;
};

/// A block whose size is not given grows to fit its warps, up to this many.
constexpr std::uint64_t kMostImpliedWarps = 32;

/// The warps that some lines are for: those warps, in each of those blocks.
struct Selection {
  std::vector<Range> blocks;
  std::vector<Range> warps;
  /// Warps are numbered through the grid, kMostImpliedWarps to a block.
  bool through_grid = false;
};

/// Appends what each selected warp executes, warp by warp. `file` is for errors, and `threads` is
/// from logging_threads().
void run_script(const std::vector<Statement>& script, const Selection& selection,
                const std::string& file, KernelWriter& kernel, HopperWarnings& warnings,
                unsigned threads);

/// What a script needs to know of its kernel.
struct ScriptTarget {
  const KernelInfo& info;
  std::span<const Instruction> code;
  std::span<const TensorMap> maps;
};

/// Logs what run_script() would append for a script of `run` lines and one warp. Returns false, and
/// does nothing, if that is too much for a log.
bool log_script(const std::vector<Statement>& script, WarpId warp, const ScriptTarget& target,
                ExecutionLog& log);
/// Whether the kernel is sure to stay within its limit with any such log.
bool has_room_for_log(const KernelInfo& kernel);

/// Appends what one warp executes for one line, as if every warp were selected. `values` are those
/// of the variables that follow kVariableNames. Its InputErrors name no line.
void run_line(const Statement& line, WarpId warp, std::span<const std::int64_t> values,
              KernelWriter& kernel, HopperWarnings& warnings);

}  // namespace gpusim
