// Both ways of executing a kernel must compute what an H100 did. See kernels/opcodes/README.md.

#include <algorithm>
#include <iostream>

#include "base/process.hpp"
#include "base/text.hpp"
#include "executor/decode.hpp"
#include "executor/semantics.hpp"
#include "recorded_cases.hpp"
#include "support/catch.hpp"

namespace gpusim {
namespace {

const RecordedCases& recorded() {
  static const RecordedCases cases;
  return cases;
}

bool can_assemble() {
  const bool has_tools = find_cuda_tool("ptxas") && find_cuda_tool("nvdisasm");
  if (!has_tools) {
    WARN("skipped: this needs ptxas and nvdisasm");
  }
  return has_tools;
}

/// Checks the cases whose least architecture is in the range, in code for the range's last.
/// Returns the opcodes that were executed.
std::set<std::string> check_cases(Code code, unsigned first, unsigned last) {
  std::set<std::string> opcodes;
  for (auto [group, cases] : recorded().groups()) {
    std::erase_if(cases, [=](const RecordedCase& each) {
      return each.least_architecture < first || each.least_architecture > last ||
             (each.only_sass && code == Code::Ptx);
    });
    if (cases.empty()) {
      continue;
    }
    GroupOutcome outcome = recorded().run(cases, code, last);
    for (const std::string& fault : outcome.faults) {
      std::cout << group << ": " << fault << '\n';  // Catch would break the lines.
    }
    CAPTURE(group);
    CHECK(outcome.faults.empty());
    opcodes.merge(outcome.opcodes);
  }
  return opcodes;
}

/// The first opcode of each row that no case for sm_90 can reach.
constexpr std::string_view kUnreachableRows =
    "QMMA "     // Only sm_89 has it.
    "FSWZADD "  // It is for graphics.
    "LEPC "     // It serves calls out of the module, as to printf.

    // These serve bulk copies and the shared memory of other blocks, in the runtime's hopper.cu.
    "UIADD3.64 ATOM.CAST.SPIN "

    // These need arrays, and so a whole program: tests/frontend/runtime/programs/textures.cu.
    "TXD TLD4.R TLD4.G TLD4.B TLD4.A SULD.D.BA SUST.D.BA "

    "BPT";  // It ends the launch.

TEST_CASE("SASS for sm_90 computes what an H100 does, with every row of the table") {
  if (!can_assemble()) {
    return;
  }
  std::set<const sass::Semantics*> reached;
  for (const std::string& opcode : check_cases(Code::Sass, 80, 90)) {
    reached.insert(sass::find_semantics(opcode));
  }
  // These need tensor maps or clusters, and so a whole program: the runtime's hopper.cu.
  for (const sass::Semantics& row : sass::hopper_semantics()) {
    reached.insert(&row);
  }
  for (const sass::Semantics* row : sass::all_semantics()) {
    CAPTURE(row->opcodes);
    CHECK(reached.contains(row) != contains_word(kUnreachableRows, split_words(row->opcodes)[0]));
  }
}

TEST_CASE("SASS for sm_80 computes the same") {
  if (can_assemble()) {
    CHECK(check_cases(Code::Sass, 80, 80).contains("IMNMX"));
  }
}

TEST_CASE("SASS for sm_89 computes the same, in the cases that sm_80 lacks") {
  if (can_assemble()) {
    CHECK(check_cases(Code::Sass, 89, 89).contains("QMMA.16832.F32.E4M3.E5M2"));
  }
}

TEST_CASE("The PTX interpreter computes what an H100 does") {
  check_cases(Code::Ptx, 80, 90);
}

}  // namespace
}  // namespace gpusim
