// A kernel and the functions that it calls, decoded once into the form that is executed.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "isa/alu/matrix.hpp"
#include "isa/instruction.hpp"
#include "isa/ptx/tokens.hpp"

namespace gpusim::ptx {

struct Context;
struct Op;
struct Video;

/// Executes an instruction for all of a warp's lanes.
using Handler = void (*)(const Op&, Context&);
inline void do_nothing(const Op& /*op*/, Context& /*context*/) {}

/// A register of a function, or one of its constants.
using Slot = std::uint32_t;
/// Where the function's variables and parameters start in local memory.
constexpr Slot kFrameSlot = 0;
constexpr Slot kCarrySlot = 1;
constexpr Slot kFirstConstant = Slot{1} << 31;

constexpr bool is_constant(Slot slot) {
  return slot >= kFirstConstant;
}

struct Location {
  std::uint32_t file = 0;  ///< A place in Program::files.
  std::uint32_t line = 0;

  bool operator==(const Location&) const = default;
};

struct Guard {
  Slot predicate = 0;
  bool negated = false;
};

struct AddressOperand {
  Slot base = 0;
  Word offset = 0;
  Word mask = ~Word{0};  ///< Of the base register, which may have 32 bits.
};

/// A parameter or a result of a function, which lives in its frame.
struct FrameField {
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;
};

/// What an instruction means to the order of execution. All from Branch on end a basic block, and
/// all from Call on also start one.
enum class Role : std::uint8_t {
  Compute,
  Collective,  ///< Needs the lanes of a warp together.
  Access,      ///< Reads or writes memory.
  Ordering,    ///< A fence or a wait, which no access may cross.
  Branch,
  Return,
  Exit,
  Call,
  Barrier,
  WarpBarrier,
};

/// Which other lanes of its warp a lane must wait for before it executes an instruction.
enum class Partners : std::uint8_t {
  None,
  Named,      ///< By the last operand. They may be at another instruction with the same opcode.
  WholeWarp,  ///< At this very instruction.
};

struct Op {
  Handler run = do_nothing;
  std::optional<Guard> guard;
  std::vector<Slot> results;
  std::vector<Slot> operands;
  std::vector<AddressOperand> addresses;
  Role role = Role::Compute;
  Partners partners = Partners::None;
  Type type;
  Type source_type;        ///< The same as `type`, except in conversions.
  std::uint32_t mode = 0;  ///< What the modifiers chose; its handler knows the meaning.
  FloatMode float_mode;
  MatrixProduct product;
  /// The "b2" of "%r1.b2", for the result and then each operand of a video instruction.
  std::vector<std::string> selectors;
  std::shared_ptr<const Video> video;

  Space space = Space::None;   ///< Of an access or an address; None if it is generic.
  std::uint32_t bytes = 0;     ///< Accessed by each lane.
  bool in_frame = false;       ///< Passes a parameter, which machine code does in registers.
  bool polls = false;          ///< May be waiting for another thread's store.
  bool orders_memory = false;  ///< An access that acquires or releases.
  std::uint32_t access = 0;    ///< Its number among the accesses of its basic block.

  std::uint32_t target = 0;        ///< A branch's instruction, until there are basic blocks.
  std::vector<FrameField> passed;  ///< A call's result, if any, and then its arguments.

  std::string opcode;  ///< Such as "mul.wide.s32".
  Location location;

  std::string_view name() const { return std::string_view(opcode).substr(0, opcode.find('.')); }
  /// Whether the opcode has this modifier, given without its dot.
  bool has(std::string_view modifier) const {
    return (opcode + '.').find('.' + std::string(modifier) + '.') != std::string::npos;
  }
  /// Whether it fits any of these patterns, each a name and the modifiers that it must have, as in
  /// "add sub mul.wide".
  bool is(std::string_view patterns) const {
    const auto fits = [this](std::string_view pattern) {
      const std::vector<std::string_view> parts = split(pattern, '.');
      return parts[0] == name() &&
             std::all_of(parts.begin() + 1, parts.end(), [this](auto part) { return has(part); });
    };
    return patterns.find(name()) != patterns.npos &&
           std::ranges::any_of(split_words(patterns), fits);
  }
};

/// Lanes wait on an edge until no others of their warp wait on one of lower rank. Ranks follow the
/// order of the code, so lanes that have parted meet again where their paths do.
struct Edge {
  std::uint32_t block = 0;
  std::uint32_t rank = 0;
};

/// A call or a barrier is alone in its block. A branch is always guarded.
struct BasicBlock {
  std::vector<Op> ops;
  std::optional<Edge> next;
  std::optional<Edge> taken;
  Location location;  ///< For messages, as it may have no instruction left.
  std::uint32_t accesses = 0;
  bool polls = false;
  bool keep_rolled = false;  ///< It heads a loop that the assembler must not unroll.

  Role ending() const { return ops.empty() ? Role::Compute : ops.back().role; }
};

/// Functions that the CUDA runtime provides.
enum class Builtin : std::uint8_t { None, Print, AssertionFailure, Allocate, Free };

struct Function {
  std::string name;
  Builtin builtin = Builtin::None;
  std::vector<BasicBlock> blocks;  ///< The first is the entry.
  std::vector<std::uint8_t> register_bits;
  std::vector<Lanes> constants;
  std::vector<FrameField> passed;  ///< Its result, if any, and then its parameters.
  std::uint32_t frame_bytes = 0;

  Word constant(Slot slot) const { return constants[slot - kFirstConstant][0]; }
};

struct Program {
  std::deque<Function> functions;  ///< The first is the kernel.
  std::vector<std::string> files;
  std::map<Address, std::uint32_t> function_at;  ///< A place in `functions`, by its address.
};

}  // namespace gpusim::ptx
