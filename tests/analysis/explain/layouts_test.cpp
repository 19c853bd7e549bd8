#include "gpusim/explain.hpp"

#include "gpusim/error.hpp"
#include "isa/matrix_descriptor.hpp"
#include "support/catch.hpp"
#include "support/run_gpusim.hpp"

namespace gpusim {
namespace {

Explanation column_of(const std::string& array, unsigned swizzle, const std::string& gpu = "h100") {
  return explain_code({.kind = "matrix access", .code = array + "; a[lane][8]", .swizzle = swizzle},
                      Config::load(gpu));
}

bool offers_tma_swizzle(const Explanation& explanation) {
  return std::ranges::count(explanation.advice, "tma_swizzle", &Advice::kind) > 0;
}

TEST_CASE("A TMA swizzle as wide as the rows frees ldmatrix of conflicts, and is offered") {
  for (const unsigned swizzle : {32U, 64U, 128U}) {
    const std::string array = "half a[32][" + std::to_string(swizzle / 2) + "]";
    CHECK(column_of(array, 0).cost.taken == swizzle / 4);
    CHECK(column_of(array, swizzle).cost.taken == 4);
    CHECK(column_of(array, 0).advice.back().question.swizzle == swizzle);
    CHECK_FALSE(offers_tma_swizzle(column_of(array, 0, "a100")));
  }
  CHECK(column_of("half a[32][64]", 128).access.addresses[3] == 3 * 128 + 32);
  const Explanation too_narrow = column_of("half a[32][64]", 32);
  CHECK(too_narrow.cost.taken == 16);
  CHECK(too_narrow.advice.size() == 1);
  CHECK_THAT(too_narrow.reasons.back(), contains("The TMA would not write this"));
  // Single words still conflict 4-way under the swizzle.
  CHECK_FALSE(offers_tma_swizzle(
      explain_code({.code = "float a[32][32]; a[lane][5]"}, Config::load("h100"))));
}

TEST_CASE("A tile's descriptors find each element where the TMA's boxes put it") {
  constexpr unsigned kRows = 32;
  constexpr unsigned kRowBytes = 256;
  constexpr unsigned kStart = 2048;
  const unsigned swizzle = GENERATE(0U, 32U, 64U, 128U);
  const bool mn_major = GENERATE(false, true);
  const LayoutExplanation layout = explain_tile(
      {.code = "half a[32][128]", .swizzle = swizzle, .mn_major = mn_major, .offset = kStart},
      Config::load("h100"));
  REQUIRE(layout.descriptors.size() == (mn_major ? 2 : 8));
  const unsigned width = std::max(swizzle, 16U);
  unsigned misplaced = 0;
  for (unsigned row = 0; row < kRows; ++row) {
    for (unsigned byte = 0; byte < kRowBytes; byte += 2) {
      const auto descriptor =
          MatrixDescriptor::decode(layout.descriptors[mn_major ? row / 16 : byte / 32].bits);
      const unsigned read = mn_major ? descriptor.mn_major_offset(byte, row % 16)
                                     : descriptor.k_major_offset(row, byte % 32);
      misplaced += read != kStart + (byte / width * kRows + row) * width + byte % width ? 1 : 0;
    }
  }
  CHECK(misplaced == 0);
  CHECK_THAT(layout.verdict, contains("take 1 wavefront; in a plain array they take 8"));
}

TEST_CASE("A tile and an accumulator are drawn as PTX specifies them") {
  const LayoutExplanation tile = explain_tile({.code = "half a[64][64];"}, Config::load("h100"));
  CHECK(tile.descriptors.at(1).bits == 0x4000004000010002);
  CHECK(tile.picture.rows.at(1).cells.at(0).text == "4-7");
  CHECK(tile.picture.rows.at(7).cells.at(2).text == "20-23");

  const LayoutExplanation sums = explain_accumulator("m64n128k16", 2);
  CHECK(sums.picture.rows.at(9).label == "41");
  CHECK(sums.picture.rows.at(9).cells.at(11).text == "5:7");
  CHECK_THAT(sums.verdict, contains("64 registers of f32"));
  CHECK_THAT(explanation_as_html(sums), contains(">5:7</text>"));
}

TEST_CASE("A layout that the hardware has not is refused") {
  const ScratchFolder folder;
  for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
           {"tile 'half a[64][16]' --swizzle 128", "rows of a multiple of 128 bytes"},
           {"tile 'half a[64][64]' --offset 512", "multiple of 1024 bytes, not at 512"},
           {"tile 'half a[60][64]'", "this is 60 by 64"},
           {"tile 'half a[256][1024]'", "past the 256 KiB"},
           {"tile 'float a[64][64]' --mn-major", "only of 2-byte elements"},
           {"tile 'half a[64]'", "a number of rows and a number of columns"},
           {"tile 'half a[8][16]; a[0][0]'", "only declarations"},
           {"tile 'half a[64][64]' --store", "is not for 'tile'"},
           {"wgmma m64n100k16", "a multiple of 8"},
           {"wgmma m64n8k16 --warp 4", "0 to 3"},
           {"shared lane --swizzle 16", "32, 64 or 128"},
           {"global lane --swizzle 32", "not global memory"}}) {
    const Outcome outcome = run_in(folder, "gpusim explain " + arguments);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, contains(message));
  }
}

TEST_CASE("The arguments of Hopper's instructions are not explained as addresses") {
  const ScratchFolder folder;
  folder.write("in",
               "kernel k cluster 2\nmbarrier.init 0 count 1\nst.async 64 stride 128 mbarrier 0\n"
               "load shared 128*lane peer 1\nwgmma m64n8k16 b 0\nload shared 8*lane");
  const TraceExplanation explanation =
      explain_trace(Trace::open(folder.path() / "in"), Config::load("h100"), {.simulates = false});
  REQUIRE(explanation.accesses.size() == 1);
  CHECK(explanation.accesses[0].site.opcode == "LDS");
}

}  // namespace
}  // namespace gpusim
