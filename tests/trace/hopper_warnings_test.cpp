// What a GPU would refuse in a pipeline that is written by hand.
#include "base/text.hpp"
#include "opening.hpp"
#include "support/catch.hpp"

namespace gpusim {
namespace {

const std::string kSound = R"(kernel k grid 2 cluster 2 block 256 shared 16KiB + 8
map a 0x10000000 bytes 2 sizes 4096,1024 box 64,64 swizzle 128
warp 0
mbarrier.init 16KiB count 1
mbarrier.arrive 16KiB expect 8KiB
tma.load a at 0,0 to 8KiB mbarrier 16KiB
warp 4-7
mbarrier.try_wait.parity 16KiB phase 0
wgmma m64n64k16 a 0 b 8KiB commit
wgmma.wait 0
warp 4
bulk.store 0x2000 bytes 256 from 0
tma.commit
cp.async.bulk.wait_group.read 0
)";

TEST_CASE("a sound pipeline has no warning, and its stores' groups have PTX's names too") {
  const Listing kernel = list_content(kSound);
  CHECK(kernel.info.notes.empty());
  CHECK(kernel.executions == list_content(replace_all(replace_all(kSound, "tma.commit", "commit"),
                                                      "cp.async.bulk.wait_group.read", "wait"))
                                 .executions);
  CHECK(kernel.code.instructions.back().operation == Operation::WaitGroup);
}

TEST_CASE("each mistake in a pipeline gets one warning") {
  const auto [sound, mistake, warning] = GENERATE(table<std::string, std::string, std::string>({
      {"count 1", "count 0", "an mbarrier's count is at least 1"},
      {"16KiB + 8", "16KiB", "need 16,392 bytes of shared memory, but a block has 16,384"},
      {"from 0", "from 16KiB", "need 16,640 bytes"},
      {"to 8KiB", "to 64", "a tile's shared address is a multiple of 128, unlike 0x40"},
      {"16KiB phase", "4 phase", "an mbarrier's address is a multiple of 8, unlike 0x4"},
      {"bytes 256", "bytes 100", "a bulk copy's size is a multiple of 16"},
      {"box 64,64", "box 128,32", "a row of a box has 256 bytes, more than the swizzle's 128"},
      {"sizes 4096", "sizes 4097", "CUDA would refuse the tensor map at 0x10000000"},
      {"mbarrier 16KiB", "mbarrier 16KiB multicast 3",
       "expect 16384 bytes in all, but copies bring them 32768"},
      {"warp 4-7", "warp 4-6", "Warps 4 to 7 are a warpgroup, but warp 7 executes no wgmma"},
      {"8KiB commit", "8KiB", "No wgmma is committed"},
  }));
  const std::vector<Note> notes = list_content(replace_all(kSound, sound, mistake)).info.notes;
  INFO(mistake);
  REQUIRE(notes.size() == 1);
  CHECK(notes[0].level == Note::Level::Warning);
  CHECK_THAT(notes[0].text, contains(warning));
}

}  // namespace
}  // namespace gpusim
