#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "isa/instruction.hpp"
#include "trace/native/bytes.hpp"
#include "trace/text/instruction_line.hpp"
#include "trace/text/script.hpp"

namespace gpusim {

/// Builds a kernel's code from the lines of a text trace.
///
/// A script may print the same few lines for each of a million warps, so equal lines at the same
/// place in their warps share one instruction. Lines that name no registers are given some that
/// carry the default dependences.
class TextCode {
 public:
  /// The lines that follow are for other warps; an empty `selection` is all of them.
  void select(const std::string& selection);
  /// Fills in which instructions the statement runs.
  void add(InstructionLine line, Statement& statement);

  KernelCode& code() { return code_; }
  bool implied_dependences() const { return implied_dependences_; }

 private:
  /// How far the lines for one selection have come.
  struct Progress {
    std::uint32_t lines = 0;
    std::uint32_t results = 0;
    std::uint32_t unused_loads = 0;  ///< The latest results, if they came from memory.
  };

  void imply_registers(Instruction& instruction, bool dependent);
  std::uint32_t intern(Instruction instruction, std::optional<std::uint32_t> pc,
                       std::uint64_t line);

  KernelCode code_;
  std::map<std::pair<std::uint32_t, ByteBuffer>, std::uint32_t> places_;
  std::map<std::string, Progress> by_selection_;
  Progress* progress_ = &by_selection_[""];
  std::uint32_t next_pc_ = 0;
  bool implied_dependences_ = false;
};

}  // namespace gpusim
