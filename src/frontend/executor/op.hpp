// A SASS instruction, decoded once into the form that is executed.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "isa/alu/types.hpp"

namespace gpusim::sass {

using alu::Type;
using alu::Word;

/// A word of a listing, such as a modifier, kept as its hash so that a test is one comparison.
class Name {
 public:
  constexpr Name() = default;
  consteval Name(const char* text) : Name(std::string_view(text)) {}  // NOLINT(*-explicit-*)
  constexpr explicit Name(std::string_view text) {
    for (const char letter : text) {
      hash_ = (hash_ ^ static_cast<std::uint8_t>(letter)) * 0x100000001b3 + 1;
    }
  }

  bool operator==(const Name&) const = default;

 private:
  std::uint64_t hash_ = 0;
};

// Uniform registers and predicates are numbered after the others of their kind.
constexpr std::uint16_t kZeroRegister = 255;
constexpr std::uint16_t kUniformRegisters = 256;
constexpr std::uint16_t kUniformZeroRegister = kUniformRegisters + 63;
constexpr std::uint16_t kTruePredicate = 7;
constexpr std::uint16_t kUniformPredicates = 8;
constexpr unsigned kConvergenceBarriers = 16;

struct Value {
  enum class Kind : std::uint8_t {
    Register,            ///< "R4" or "UR6", by `index`.
    Predicate,           ///< "P0" or "UP1", by `index`.
    Immediate,           ///< Or a label, whose `bits` are its offset in the kernel's code.
    Constant,            ///< "c[bank][index + uniform + bits]".
    Address,             ///< "[index + uniform + bits]".
    ConvergenceBarrier,  ///< "B0", by `index`.
    Keyword,             ///< "SR_TID.X", "2D" or "PR", in `name`.
  };

  Kind kind = Kind::Register;
  bool negated = false;   ///< "-R0"
  bool absolute = false;  ///< "|R0|"
  bool inverted = false;  ///< "~R0" or "!P0"
  bool real = false;      ///< An immediate float: as a double, `bits` are its upper half.
  std::uint8_t bank = 0;
  std::uint16_t index = kZeroRegister;
  std::uint16_t uniform = kUniformZeroRegister;
  Name name;  ///< A keyword, or a register's suffix: "H0_H0", "B1", "64", "X4".
  Word bits = 0;
};

inline constexpr Value kAlwaysTrue{.kind = Value::Kind::Predicate, .index = kTruePredicate};

/// What an instruction means to the order of execution. See control.hpp.
enum class Role : std::uint8_t {
  Compute,
  Collective,  ///< Computes from the registers of several lanes.
  Access,      ///< Reads or writes memory, through Surroundings.
  Branch,
  Call,
  Return,
  Exit,
  BeginRegion,   ///< BSSY
  EndRegion,     ///< BSYNC
  LeaveRegion,   ///< BREAK
  WarpBarrier,   ///< WARPSYNC
  Barrier,       ///< BAR
  Asynchronous,  ///< Hopper's copies, products and barriers. See hopper_arguments.hpp.
  Sleep,         ///< Lets other lanes and warps run.
  Trap,
  Unknown,  ///< Its opcode, a modifier or an operand has no semantics here.
};

class Warp;
struct Op;

/// Executes an instruction for the lanes in Warp::mask, of which there is at least one.
using Handler = void (*)(const Op&, Warp&);

/// Operands keep their order within each of four lists. One that the listing leaves out is RZ or
/// PT, as it is in the encoding. A pair of immediate halves is one operand.
struct Op {
  Handler run = nullptr;  ///< Set for Compute, Collective and Access.
  Role role = Role::Unknown;
  bool uniform = false;  ///< It runs on the uniform datapath: once, for all of the warp.
  std::uint8_t source_count = 0;
  std::uint8_t condition_count = 0;
  std::uint8_t stall = 1;     ///< Cycles until the warp may issue again.
  std::uint16_t columns = 0;  ///< Of a wgmma's result; 0 for any other instruction.
  std::uint32_t pc = 0;
  std::uint32_t architecture = 0;  ///< Such as 90.

  Value guard = kAlwaysTrue;
  std::array<Value, 2> results;
  std::array<Value, 2> flags{kAlwaysTrue, kAlwaysTrue};  ///< The predicates that it writes.
  std::array<Value, 7> sources;
  /// The predicates that it reads.
  std::array<Value, 3> conditions{kAlwaysTrue, kAlwaysTrue, kAlwaysTrue};

  Name mnemonic;
  std::vector<Name> modifiers;  ///< With those of a wgmma's descriptors, such as "tnspA".
  std::vector<Type> types;  ///< The modifiers that name types, such as "U32" and "F16", in order.

  bool has(Name modifier) const {
    return std::ranges::find(modifiers, modifier) != modifiers.end();
  }
  Type type_or(Type otherwise, std::size_t place = 0) const {
    return place < types.size() ? types[place] : otherwise;
  }
};

}  // namespace gpusim::sass
