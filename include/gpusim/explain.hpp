// `gpusim explain`: one warp's access to memory, why it costs what it does, and what would help.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gpusim/simulate.hpp"
#include "gpusim/sites.hpp"
#include "gpusim/terminal.hpp"

namespace gpusim {

/// An access, described in CUDA.
struct AccessQuestion {
  std::string space = "shared";  ///< "shared", "global", "constant", "local" or "texture".
  /// "store", "atomic", "matrix access" for ldmatrix, or "load" for whatever the code does.
  std::string kind = "load";
  /// A kernel or some of its lines, as in "float tile[32][32]; tile[threadIdx.x][5]"; or an index.
  std::string code;
  std::vector<std::string> definitions;  ///< Each is NAME=EXPRESSION.
  std::optional<std::string> condition;  ///< Only the lanes for which it holds take part.
  std::optional<unsigned> bytes;         ///< For each lane. By default the type's width, or else 4.
  std::uint32_t offset = 0;              ///< Of the array from an aligned address, in bytes.
  Dim3 block{32};
  std::optional<Dim3> grid;  ///< By default just large enough for `block_index`.
  Dim3 block_index{0, 0, 0};
  unsigned warp = 0;  ///< The warp of the block to explain.
  /// For indices that follow no formula: a value of the variable `i` for each lane that takes part.
  std::map<unsigned, std::uint64_t> lane_indices;
  /// The TMA's swizzle, with which a shared array was written: 32, 64 or 128 bytes, or 0 for none.
  unsigned swizzle = 0;
  /// Which of the code's accesses, counting from 1; by default the most wasteful in `space`.
  std::optional<unsigned> access;
};

/// What the lanes of one warp access.
struct AccessPattern {
  std::string space;
  std::string kind;
  unsigned bytes = 0;      ///< For each lane.
  std::uint32_t mask = 0;  ///< Bit i is set if lane i takes part.
  std::array<std::uint64_t, 32> addresses{};
};

/// An access laid out on a grid, which the text and the SVG both draw.
///
///     shared memory      a row for each wavefront, a column for each bank
///     constant memory    a row for each wavefront, a column for each lane
///     the other spaces   a row for each line or transaction, a column for each 4-byte word
struct AccessPicture {
  enum class Mark : std::uint8_t {
    Idle,
    Used,
    Partial,   ///< Only some bytes of the word are wanted.
    Wasted,    ///< Moved with its sector, though no lane wants it.
    Conflict,  ///< Served later than it would be with no conflict.
  };
  struct Cell {
    Mark mark = Mark::Idle;
    std::uint32_t lanes = 0;
  };
  struct Row {
    std::string label;  ///< A wavefront's number, or a line's distance in bytes from the lowest.
    std::vector<Cell> cells;
    std::uint32_t lanes = 0;
    unsigned used_bytes = 0;
    unsigned moved_bytes = 0;
  };

  std::string row_name;
  std::string column_name;
  unsigned columns = 32;
  std::vector<Row> rows;
};

/// A change to the code that has been tried, and that lowers the cost.
struct Advice {
  std::string kind;  ///< "padding", "swizzle", "tma_swizzle", "alignment", "layout" or "space".
  std::string text;
  AccessQuestion question;        ///< With the change made.
  std::vector<std::string> code;  ///< The new declaration and access, if they differ.
  std::uint64_t taken = 0;        ///< The new cost, for the chosen warp.
  std::uint64_t block_taken = 0;  ///< The same for the whole block.
};

struct Explanation {
  std::string title;  ///< What is accessed, and how.
  std::string gpu;    ///< "h100", or "g80 (not validated)".
  bool gpu_validated = true;
  std::vector<std::string> code;  ///< The lines that make the access.
  AccessPattern access;

  std::string unit;  ///< Of the costs: "wavefront" for shared and constant memory, else "sector".
  AccessCost cost;
  std::optional<AccessCost> block_cost;  ///< Of all the block's warps, if it has several.
  // These three are counted where the unit is "sector".
  std::size_t lines = 0;  ///< The 128-byte cache lines that it touches.
  std::size_t transactions = 0;
  std::size_t tag_wavefronts = 0;  ///< Passes through the L1's tag stage.

  AccessPicture picture;
  std::string verdict;  ///< The cost, in a sentence.
  std::vector<std::string> reasons;
  std::vector<Advice> advice;  ///< The best first.
  std::string saving;          ///< For a wasteful access in a trace: what fixing it would gain.
};

/// Throws InputError, with a caret under the fault if it is in the code.
Explanation explain_code(const AccessQuestion& question, const Config& config);

/// A tile that the TMA writes to shared memory and wgmma reads.
struct TileQuestion {
  std::string code;  ///< Declarations that end with the tile's: "half a[64][64]".
  std::vector<std::string> definitions;  ///< Each is NAME=EXPRESSION.
  std::optional<unsigned> swizzle;       ///< In bytes; by default the widest that the rows allow.
  bool mn_major = false;                 ///< Its rows run along M or N, and not along K.
  std::uint32_t offset = 0;              ///< Its address in shared memory.
};

/// The corner of a matrix, with a word on each cell.
struct LayoutPicture {
  struct Cell {
    std::string text;
    unsigned group = 0;  ///< Cells of one group get one colour.
  };
  struct Row {
    std::string label;
    std::vector<Cell> cells;
  };

  std::string row_name;
  std::string column_name;
  std::string legend;
  std::vector<std::string> column_labels;
  std::vector<Row> rows;
};

/// Where the elements of a tile or of an accumulator lie.
struct LayoutExplanation {
  /// PTX's matrix descriptor for the wgmma that starts at element `first_k` along K.
  struct Descriptor {
    unsigned first_k = 0;
    std::uint32_t start = 0;
    std::uint64_t bits = 0;
  };

  std::string title;
  std::string code;
  LayoutPicture picture;
  std::string verdict;
  std::vector<std::string> facts;
  std::vector<Descriptor> descriptors;  ///< A tile's.
};

// Both throw InputError.
LayoutExplanation explain_tile(const TileQuestion& question, const Config& config);
/// `shape` is such as "m64n128k16", and `warp` is from 0 to 3.
LayoutExplanation explain_accumulator(const std::string& shape, unsigned warp = 0);

/// Which accesses of a trace to explain. With neither a PC nor a line, the most wasteful one.
struct TraceQuestion {
  /// Names, or launch numbers such as "2-5,9", as --kernel takes them. Empty means every kernel.
  /// The first of them that has such an access is explained.
  std::vector<std::string> kernels;
  std::optional<std::string> pc;    ///< "0x270". Give a PC or a line, not both.
  std::optional<std::string> line;  ///< "33" or "transpose.cu:33".
  /// Whether to simulate the kernel as it is and with each explained access mended.
  bool simulates = true;
  unsigned threads = 0;  ///< As in SimulationOptions, like `on_progress`.
  std::function<void(const Progress&)> on_progress;
  Caches caches = Caches::Carried;
};

struct TracedAccess {
  /// Its opcode has its modifiers. Of its figures, only `requests` and cost() are counted.
  CodeSite site;
  std::vector<std::uint32_t> pcs;
  std::string source;  ///< "transpose.cu:33"; empty if unknown.
  /// Of the worst execution; absent for an access that is only listed.
  std::optional<Explanation> explanation;
  /// The kernel's, after the whole fix: that of every access that wastes in the same way.
  std::optional<std::uint64_t> cycles_if_fixed;
};

struct TraceExplanation {
  KernelInfo kernel;
  std::size_t kernels_chosen = 0;       ///< How many matched TraceQuestion::kernels.
  std::optional<std::uint64_t> cycles;  ///< Absent if nothing was simulated.
  std::vector<TracedAccess> accesses;   ///< The most wasteful first.
};

/// Throws InputError if no access with recorded addresses is at that place.
TraceExplanation explain_trace(const Trace& trace, const Config& config,
                               const TraceQuestion& question = {});

// What the command prints, and what --json, --svg and --html write. `config` is the one that the
// explanation was made with.
std::string explanation_as_text(const Explanation& explanation, const Style& style = {});
std::string explanation_as_text(const TraceExplanation& explanation, const Style& style = {});
std::string explanation_as_json(const Explanation& explanation, const Config& config);
std::string explanation_as_json(const TraceExplanation& explanation, const Config& config);
std::string explanation_as_svg(const Explanation& explanation);
std::string explanation_as_svg(const TraceExplanation& explanation);
std::string explanation_as_html(const Explanation& explanation);
std::string explanation_as_html(const TraceExplanation& explanation);
std::string explanation_as_text(const LayoutExplanation& layout, const Style& style = {});
std::string explanation_as_json(const LayoutExplanation& layout, const Config& config);
std::string explanation_as_svg(const LayoutExplanation& layout);
std::string explanation_as_html(const LayoutExplanation& layout);

}  // namespace gpusim
