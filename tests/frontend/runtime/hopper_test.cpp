// Hopper's copies, products, mbarriers and clusters, in whole programs.

#include <fmt/core.h>

#include <map>
#include <set>

#include "base/process.hpp"
#include "base/read_text.hpp"
#include "base/text.hpp"
#include "executor/decode.hpp"
#include "executor/semantics.hpp"
#include "harness.hpp"
#include "isa/argument_checks.hpp"
#include "trace/kernel_walk.hpp"
#include "trace/trace_file.hpp"

namespace gpusim {
namespace {

using Catch::Contains;

bool skips_hopper() {
  const bool has_tools = compilers().back() == "nvcc" && find_cuda_tool("nvdisasm");
  if (!has_tools) {
    WARN("Skipped: this needs nvcc and nvdisasm");
  }
  return !has_tools;
}

/// Calls `visit(reader, instruction, execution)` for each execution that has a lane.
template <typename Visit>
void for_each_execution(const Trace& trace, Visit visit) {
  for (std::size_t launch = 0; launch < trace.kernels().size(); ++launch) {
    const KernelReader reader = trace.file().open_kernel(launch);
    for (ExecutionCursor cursor(reader); !cursor.done(); cursor.advance()) {
      if (cursor->mask != 0) {
        visit(reader, reader.code().instructions[cursor->instruction], *cursor);
      }
    }
  }
}

Checked run_hopper_case(const std::string& name) {
  return run_checked(request_for("hopper_libraries.cu", "nvcc", {name}));
}

TEST_CASE("Hopper's instructions give a GPU's bits, with every row of the table", "[hopper]") {
  if (skips_hopper()) {
    return;
  }
  ProgramRequest request = request_for("hopper.cu", "nvcc");
  request.compile.architecture = "sm_90a";
  const Checked checked = run_checked(request);
  INFO(checked.run.failure << checked.err);
  const std::string recorded = read_text("tests/frontend/runtime/programs/hopper.expected");
  const std::vector<std::string_view> expected = split(recorded, '\n');
  const std::vector<std::string_view> lines = split(checked.out, '\n');
  for (std::size_t line = 0; line < std::min(lines.size(), expected.size()); ++line) {
    CHECK(lines[line] == expected[line]);
  }
  REQUIRE(lines.size() == expected.size());
  CHECK_THAT(checked.warnings, !Contains("race") && !Contains("has ended"));

  std::set<std::string> opcodes{"USETMAXREG"};  // The product below has that one.
  std::set<Space> spaces;
  for_each_execution(*checked.run.trace, [&](auto&, const Instruction& instruction, auto&) {
    opcodes.insert(instruction.opcode);
    spaces.insert(instruction.space);
  });
  CHECK(spaces.contains(Space::Cluster));
  for (const sass::Semantics& row : sass::hopper_semantics()) {
    CAPTURE(row.opcodes);
    CHECK(std::ranges::count(opcodes, &row, sass::find_semantics) > 0);
  }
}

TEST_CASE("a warp-specialised product is right, and its trace has each tile and one wait for it",
          "[hopper]") {
  if (skips_hopper()) {
    return;
  }
  // With no architecture, and with two rows of two clusters. The tiles overhang in every dimension.
  const Checked checked =
      run_checked({.sources = {"examples/hopper_gemm.cu"},
                   .arguments = {"400", "136", "200"},
                   .compile = {.compiler = "nvcc", .flags = {"-DCLUSTER=2", "-DSTAGES=2"}},
                   .threads = 2});
  INFO(checked.run.failure << checked.err);
  REQUIRE_THAT(checked.out, Contains(": 0 errors"));
  CHECK(checked.warnings.empty());
  CHECK(checked.run.trace->kernels().at(0).cluster == Dim3{2});

  std::map<std::string, std::uint64_t> counts;
  for_each_execution(*checked.run.trace, [&](const KernelReader& reader,
                                             const Instruction& instruction,
                                             const auto& execution) {
    const auto sets = execution.address_sets;
    REQUIRE_FALSE(arguments_fault(instruction, sets, {reader.tensor_maps(), 2}));
    if (instruction.operation == Operation::BulkCopy) {
      const BulkCopy copy = unpack_bulk_copy(sets[0]);
      counts[copy.kind == BulkCopy::Kind::Store ? "stored"
                                                : fmt::format("loaded for {}", copy.multicast)] +=
          reader.tensor_maps()[copy.map.value_or(0)].tile_bytes();
    } else if (instruction.operation == Operation::Mbarrier) {
      const MbarrierAction::Kind kind =
          unpack_mbarrier_action(sets[1][lowest_bit(sets[1].mask)]).kind;
      counts["waits"] += kind == MbarrierAction::Kind::Wait ? 1 : 0;
      counts["tests"] += kind == MbarrierAction::Kind::Test ? 1 : 0;
    } else if (instruction.operation == Operation::WarpgroupMma) {
      ++counts["products"];
    } else if (instruction.operation == Operation::ResizeRegisters) {
      counts["registers"] += instruction.registers;
    }
  });
  constexpr std::uint64_t kBlocks = 8;
  constexpr std::uint64_t kSteps = 4;
  CHECK(counts ==
        std::map<std::string, std::uint64_t>{{"loaded for 0", kBlocks * kSteps * 16384},
                                             {"loaded for 3", kBlocks * kSteps * 8192},
                                             {"stored", kBlocks * 32768},
                                             {"products", kBlocks * kSteps * 8 * 4},
                                             {"waits", kBlocks * (kSteps * 8 + kSteps - 2)},
                                             {"tests", 0},
                                             {"registers", kBlocks * (4 * 40 + 8 * 232)}});
}

TEST_CASE("libcu++'s barriers and pipelines, and cooperative groups' clusters, work", "[hopper]") {
  if (!skips_hopper()) {
    ProgramRequest request = request_for("hopper_libraries.cu", "nvcc");
    request.threads = 2;
    CHECK(require_passing(request).warnings.empty());
  }
}

TEST_CASE("a wait that can never end names the barrier, the warp and what is missing", "[hopper]") {
  if (skips_hopper()) {
    return;
  }
  const auto [name, lack] =
      GENERATE(table<std::string, std::string>({{"missing_bytes", "it lacks 3,840 bytes"},
                                                {"missing_arrivals", "it lacks 2 of 3 arrivals"}}));
  CHECK_THAT(run_hopper_case(name).run.failure,
             Contains(place_of("hopper_libraries.cu", "// Endless.")) && Contains("in warp 1,") &&
                 Contains("the mbarrier at offset 0 of 'full'") && Contains(lack));
}

TEST_CASE("a wrong use of the TMA or of another block's memory says why", "[hopper]") {
  if (skips_hopper()) {
    return;
  }
  const auto [name, message] = GENERATE(table<std::string, std::string>({
      {"refused_map", "a row of a box is a multiple of 16 bytes, not 252"},
      {"refused_map", "uses a tensor map that is not valid"},
      {"misaligned_tile", "whose shared address is misaligned"},
      {"misaligned_column", "whose first coordinate is misaligned"},
      {"ended_block", "which has ended"},
  }));
  CHECK_THAT(run_hopper_case(name).warnings, Contains(message) && Contains("hopper_libraries.cu:"));
}

}  // namespace
}  // namespace gpusim
