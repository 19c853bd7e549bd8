// programs/textures.cu must print what it printed on a GPU.

#include <fmt/core.h>

#include <set>

#include "base/process.hpp"
#include "base/read_text.hpp"
#include "base/text.hpp"
#include "executor/decode.hpp"
#include "executor/semantics.hpp"
#include "harness.hpp"
#include "isa/texture.hpp"
#include "trace/kernel_walk.hpp"
#include "trace/trace_file.hpp"

namespace gpusim {
namespace {

ProgramRequest texture_program(const std::string& compiler, const std::string& mistake = "") {
  ProgramRequest request = request_for("textures.cu", compiler);
  request.arguments.resize(mistake.empty() ? 0 : 1, mistake);
  return request;
}

Trace require_recorded_output(const ProgramRequest& request) {
  const Checked checked = run_checked(request);
  INFO(checked.run.failure << checked.err);
  const std::string recorded = read_text("tests/frontend/runtime/programs/textures.expected");
  const std::vector<std::string_view> expected = split(recorded, '\n');
  const std::vector<std::string_view> lines = split(checked.out, '\n');
  for (std::size_t line = 0; line < std::min(lines.size(), expected.size()); ++line) {
    CAPTURE(line + 1);
    CHECK(lines[line] == expected[line]);
  }
  INFO(checked.warnings);
  REQUIRE(lines.size() == expected.size());
  return *checked.run.trace;
}

/// The opcodes that went through the texture path with addresses.
std::set<std::string> texture_opcodes(const Trace& trace) {
  std::set<std::string> opcodes;
  for (std::size_t launch = 0; launch < trace.kernels().size(); ++launch) {
    const KernelReader reader = trace.file().open_kernel(launch);
    for (ExecutionCursor cursor(reader); !cursor.done(); cursor.advance()) {
      const Instruction& instruction = reader.code().instructions[cursor->instruction];
      if (instruction.space == Space::Texture && instruction.address_sets == 1 &&
          cursor->mask != 0) {
        opcodes.insert(instruction.opcode);
      }
    }
  }
  return opcodes;
}

TEST_CASE("textures, surfaces and arrays give a GPU's bits, as PTX", "[textures]") {
  ProgramRequest request = texture_program("clang");
  request.code = Code::Ptx;
  CHECK(texture_opcodes(require_recorded_output(request)) ==
        std::set<std::string>{"SULD", "SUST", "TEX", "TLD", "TLD4", "TXD"});
}

TEST_CASE("machine code gives the same, with every row of the table", "[textures]") {
  if (!find_cuda_tool("ptxas") || !find_cuda_tool("nvdisasm")) {
    WARN("Skipped: machine code needs ptxas and nvdisasm");
    return;
  }
  // The two architectures pass a fetch's operands differently.
  const bool is_hopper = GENERATE(true, false);
  ProgramRequest request = texture_program(is_hopper ? compilers().back() : "clang");
  request.code = Code::Sass;
  request.compile.architecture = is_hopper ? "sm_90" : "sm_80";
  std::set<const sass::Semantics*> reached;
  for (const std::string& opcode : texture_opcodes(require_recorded_output(request))) {
    reached.insert(sass::find_semantics(opcode));
  }
  for (const sass::Semantics& row : sass::texture_semantics()) {
    CAPTURE(row.opcodes);
    CHECK(reached.contains(&row));
  }
}

TEST_CASE("a wrong use of a texture or a surface is a fault that says why", "[textures]") {
  const auto [mistake, message] = GENERATE(table<std::string, std::string>({
      {"freed", "a use after free, as that was freed at "},
      {"destroyed", "that was destroyed"},
      {"unknown", "fetches from something that is not a texture"},
      {"surface", "through an object that is not a texture"},
      {"shape", "the wrong function: it is a 2D array"},
      {"overrun", "at offset 2097152 of 'd_texels'"},
      {"outside", "outside that surface's 1 slice of 2 rows of 28 bytes"},
      {"misaligned", "4 bytes at byte 2 of row 0"},
  }));
  ProgramRequest request = texture_program("clang", mistake);
  request.code = Code::Ptx;
  const Checked checked = run_checked(request);
  CHECK(checked.run.kernel_faulted);
  CHECK_THAT(checked.warnings, Catch::Contains(message) && Catch::Contains("textures.cu:"));
  CHECK(checked.out ==
        (mistake == "misaligned" ? "cudaErrorMisalignedAddress\n" : "cudaErrorIllegalAddress\n"));
}

TEST_CASE("a trace has each texel of an array at its own place in the buffer", "[textures]") {
  using Size = std::array<std::uint64_t, 3>;
  const Size size = GENERATE(Size{700, 1, 2}, Size{3, 900, 1}, Size{300, 150, 2}, Size{1000, 9, 1});
  const Texture array{.resource = Texture::Resource::Array};
  const TextureLevel level = array_level(size, 4, 0);
  std::set<std::uint64_t> places;
  const std::uint64_t texels = size[0] * size[1] * size[2];
  for (std::uint64_t texel = 0; texel < texels; ++texel) {
    const std::uint64_t row = texel / size[0];
    places.insert(place_of(array, level, texel % size[0] * 4, row % size[1], row / size[1]).traced);
  }
  CHECK(places.size() == texels);
  CHECK(*places.rbegin() < level.bytes());
}

}  // namespace
}  // namespace gpusim
