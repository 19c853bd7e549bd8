// The backward slice of a kernel: the instructions that must be executed to find what its records
// lack. Those are the ways of its branches, the guards of its accesses, the addresses of indexed
// constants and texels, and the operands of BAR.ARV and of Hopper's asynchronous instructions.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "executor/op.hpp"
#include "isa/sass/listing.hpp"

namespace gpusim::capture {

/// The registers that an instruction's results depend on, and those that it writes.
struct Dataflow {
  /// Where its results come from.
  enum class Source : std::uint8_t {
    Registers,
    Memory,   ///< A load or an atomic whose record has the values. Its address is not needed.
    Frame,    ///< A load or store at a fixed place in the stack frame, which may leave no record.
    Unknown,  ///< Such as most atomics, a texel, or an opcode with no semantics.
  };

  Source source = Source::Registers;
  bool in_slice = false;
  std::uint32_t frame_offset = 0;
  std::vector<Register> inputs;  ///< Without the guard.
  std::vector<Register> results;

  /// What promote_to_hopper_operation() makes of it; Compute for any other instruction.
  Operation hopper_operation = Operation::Compute;
  bool is_look = false;  ///< At an mbarrier's phase. Only the records say whether it succeeds.
  /// It may be the store of `tensormap.cp_fenceproxy`. Its one input is the word that it stores.
  bool publishes_map = false;

  /// Whether it moves data and leaves no record.
  bool is_silent_work() const {
    return hopper_operation == Operation::BulkCopy || hopper_operation == Operation::WarpgroupMma ||
           hopper_operation == Operation::AsyncStore;
  }
};

struct SlicedCode {
  explicit SlicedCode(Listing listed);

  const Instruction& instruction(std::uint32_t place) const {
    return listing.code.instructions[place];
  }
  /// Whether it reads an indexed constant or a texel, at an address that execution can give.
  bool has_computed_address(std::uint32_t place) const;
  /// The loads whose values the slice needs.
  std::vector<std::uint32_t> loads() const;
  /// Whether any instruction has one of the mnemonics, which are separated by spaces.
  bool has_any_of(std::string_view mnemonics) const;
  /// Such as "ATOMG.E.ADD at sort.cu:12".
  std::string describe(std::uint32_t place) const;

  Listing listing;
  // One for each instruction.
  std::vector<sass::Op> ops;
  std::vector<Dataflow> dataflow;
};

constexpr std::string_view kTensorCopies = "UTMALDG UTMASTG UTMAREDG UTMAPF";
constexpr std::string_view kLinearCopies = "UBLKCP UBLKRED UBLKPF";

/// A predicate, in the numbering of all registers.
inline Register register_of(const sass::Value& predicate) {
  return kFirstPredicate + predicate.index;
}

}  // namespace gpusim::capture
