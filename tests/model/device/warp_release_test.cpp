// When the room that exited warps leave is given to new blocks.

#include "model/device/written_program.hpp"
#include "support/catch.hpp"

using namespace gpusim;
using namespace gpusim::test;

namespace {

using BySm = std::vector<unsigned>;

/// The pattern of the probe block.successors: only each block's first warp lives on, and block 0,
/// on SM 0, ends half way through the others. BySm the blocks that each SM starts in between.
BySm successors(const std::string& shape, const std::string& warp_release = "true") {
  const Simulated run = run_text("kernel k grid 128 " + shape +
                                     "\ncompute\nwarp 0\ncompute int repeat 2000 dependent\n"
                                     "block 1-127 warp 0\ncompute int repeat 2000 dependent\n",
                                 {{"sm.count", "4"},
                                  {"instruction_cache.perfect", "true"},
                                  {"launch.warp_release", warp_release}},
                                 {.blocks = true});
  const std::vector<BlockSpan>& blocks = run.kernels.front().blocks;
  const BlockSpan first = std::ranges::min(blocks, {}, &BlockSpan::first_block);
  const std::uint64_t end = first.first_cycle + first.cycles;
  BySm counts(4);
  for (const BlockSpan& block : blocks) {
    counts.at(block.sm) += block.first_cycle > end && block.first_cycle < end * 5 / 4 ? 1 : 0;
  }
  return counts;
}

}  // namespace

// An H100 and an H200 give the same counts.
TEST_CASE("A block's end fills the room that exited warps have left on both SMs of its TPC") {
  CHECK(successors("block 256 registers 16") == BySm{7, 7, 0, 0});
  CHECK(successors("block 1024 registers 16") == BySm{1, 1, 0, 0});
  CHECK(successors("block 256 registers 48") == BySm{4, 4, 0, 0});
  CHECK(successors("block 1024 registers 48") == BySm{1, 1, 0, 0});
}

TEST_CASE("A block keeps its shared memory until its last warp exits") {
  CHECK(successors("block 256 registers 16 shared 100KiB") == BySm{1, 0, 0, 0});
}

TEST_CASE("Without launch.warp_release a block's end makes room for one block") {
  CHECK(successors("block 256 registers 16", "false") == BySm{1, 0, 0, 0});
}
