#include <rapidcheck.h>
#include <zstd.h>

#include <random>
#include <sstream>

#include "base/text.hpp"
#include "isa/arguments.hpp"
#include "opening.hpp"
#include "support/catch.hpp"
#include "trace/missing_arguments.hpp"

namespace gpusim {
namespace {

using Lines = std::vector<std::string>;

const std::string kInit =
    "0010 00000001 1 UR63 SYNCS.EXCH.64 2 UR4 UR6 8 2 0x400 0 0 Val 1 0 1 0 1 7ffff800001ffffe";
const std::string kExpect256 =
    "0020 00000001 1 R255 SYNCS.ARRIVE.TRANS64 2 UR4 R2 4 2 0x400 0 0 Val 1 0 1 400 1 100";
/// Two rows of 128 bytes, as elements of 32.
const std::string kLoad256 =
    "0030 ffffffff 0 UTMALDG.2D 0 32 0x400 0 256 0 4 0x7f0000001000 8 32 32 32 4000 32 32 32 0 0 "
    "NoVal";
const std::string kTry =
    "0040 ffffffff 0 SYNCS.PHASECHK.TRANS64.TRYWAIT 2 UR4 R3 4 1 0x400 0 0 0 Val 1 400 1 0";
const std::string kBranch = "0050 ffffffff 0 BRA 0 0 64 0 NoVal";

std::string hopper_header(std::size_t blocks, const std::string& version = "6") {
  return "-kernel name = k\n-kernel id = 1\n-grid dim = (" + std::to_string(blocks) +
         ",1,1)\n-block dim = (32,1,1)\n-binary version = 90\n-shmem base_addr = 0x7f6300000000\n"
         "-local mem base_addr = 0x7f626d000000\n-accelsim tracer version = " +
         version + "\n\n#traces format = PC mask\n";
}

/// One cluster, with one warp in each block.
std::string one_cluster(const std::vector<Lines>& blocks, const std::string& version = "6") {
  std::string text = hopper_header(blocks.size(), version);
  for (std::size_t rank = 0; rank < blocks.size(); ++rank) {
    text += replace_all(
                "#BEGIN_TB\nthread block = @,0,0\ncluster id = 0,0,0\ncluster cta = @,0,0\n"
                "cluster rank = @\nwarp = 0\ninsts = ",
                "@", std::to_string(rank)) +
            std::to_string(blocks[rank].size()) + "\n" + join(blocks[rank], " \n") + "\n#END_TB\n";
  }
  return text;
}

/// The same as a .tracez file, with a chunk for each line.
std::string one_cluster_packed(const std::vector<Lines>& blocks) {
  const auto put = [](std::string& bytes, auto... values) {
    (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  };
  const std::string dictionary = kInit + kTry;
  std::string file = hopper_header(blocks.size()) + '\0';
  put(file, static_cast<std::uint32_t>(dictionary.size()), 1);
  file += dictionary;
  std::string index;
  put(index, static_cast<std::uint32_t>(blocks.size()));
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> zstd(ZSTD_createCCtx(), ZSTD_freeCCtx);
  for (std::uint32_t rank = 0; rank < blocks.size(); ++rank) {
    const auto count = static_cast<std::uint32_t>(blocks[rank].size());
    put(index, rank, 0, 0, 0, 0, 0, rank, 0, 0, rank, 1, count, count, std::uint64_t{file.size()});
    put(file, count, count);
    for (const std::string& line : blocks[rank]) {
      std::string frame(ZSTD_compressBound(line.size()), '\0');
      frame.resize(ZSTD_compress_usingDict(zstd.get(), frame.data(), frame.size(), line.data(),
                                           line.size(), dictionary.data(), dictionary.size(), 1));
      put(file, static_cast<std::uint32_t>(frame.size()));
      file += frame;
      put(index, 1);
    }
  }
  put(index, std::uint64_t{file.size()});
  return file + index;
}

/// The lines of the trace's text that execute something, without their instructions' numbers.
Lines runs_of(const std::string& content) {
  const std::string text = as_text(content);
  Lines runs;
  for (std::string_view line : split(text, '\n')) {
    if (line.starts_with("run ")) {
      line.remove_prefix(std::min(line.find(' ', 4), line.size()));
      runs.emplace_back(trim(line.substr(0, std::min(line.find(" mask"), line.find(" #")))));
    }
  }
  return runs;
}

const std::vector<Lines> kTwoBlocks{
    {kInit, kExpect256, "0028 ffffffff 0 UCGABAR_ARV 0 0 0 0 NoVal",
     replace_all(kLoad256, "0x400 0", "0x400 1 0x0003"), kTry},
    {kInit, kExpect256, replace_all(kTry, "0x400", "0x1000400"),
     "0060 00000001 1 R255 SYNCS.ARRIVE.TRANS64.RED.A1T0 2 R0 R255 4 2 0x408 0 0 NoVal",
     "0070 ffffffff 1 R4 LD.E 1 R2 4 1 0x7f6300000500 4 0 0 NoVal",
     "0070 ffffffff 1 R4 LD.E 1 R2 4 1 0x7f6301000500 4 0 0 NoVal"}};

TEST_CASE("version 6 has clusters, copies and mbarriers") {
  const std::string text = one_cluster(kTwoBlocks);
  CHECK(runs_of(text) == Lines{"mbarrier.init 0x400 count=1", "mbarrier.arrive 0x400 bytes=256", "",
                               "tma.load map0 at=4096,0 to=0x0 mbarrier=0x400 multicast=0x3",
                               "mbarrier.wait 0x400 phase=0", "mbarrier.init 0x400 count=1",
                               "mbarrier.arrive 0x400 bytes=256", "mbarrier.wait 0x400 phase=0",
                               "mbarrier.arrive 0x1000408", "0x1000500 stride=4",
                               "0x500 stride=4"});
  const Listing listing = list_content(text);
  CHECK(listing.info.cluster == Dim3{2});
  CHECK_FALSE(is_incomplete(listing.info));
  CHECK(listing.at(2).operation == Operation::ClusterArrive);
  CHECK(listing.at(9).space == Space::Cluster);
  CHECK(listing.at(10).space == Space::Shared);

  std::string raw = hopper_header(2);
  for (const std::string rank : {"1", "0"}) {
    for (const std::string& line : kTwoBlocks[std::stoul(rank)]) {
      raw += replace_all("@ 0 0 0 0 0 0 @ 0 0 @ ", "@", rank) + line + "\n";
    }
    raw +=
        replace_all("@ 0 0 0 0 0 0 @ 0 0 @ ", "@", rank) + "0080 ffffffff 0 EXIT 0 0 0 0 NoVal\n";
  }
  Lines of_raw = runs_of(raw);
  Lines of_grouped = runs_of(text);
  std::erase(of_raw, "");
  std::erase(of_grouped, "");
  CHECK(of_raw == of_grouped);
}

TEST_CASE("a .tracez file is read as its text is, and never in part") {
  const std::string packed = one_cluster_packed(kTwoBlocks);
  CHECK(runs_of(packed) == runs_of(one_cluster(kTwoBlocks)));
  for (std::size_t size = 1; size < packed.size(); size += 7) {
    INFO(size);
    CHECK_THAT(error_from(packed.substr(0, size)), contains("input:"));
  }
  CHECK_THAT(error_from(packed.substr(0, packed.size() - 3)), contains("cut off or damaged"));
  const ScratchFolder folder;
  folder.write("kernel-1.trace", "the same launch, before grouping");
  folder.write("kernel-1.tracez", packed);
  CHECK(Trace::open(folder.path()).kernels().at(0).warp_instructions == 11);
}

TEST_CASE("a spin is one wait, and a look that is followed by work is a test") {
  const std::string work = "0048 ffffffff 0 STS 2 R1 R2 4 1 0x800 4 0 0 NoVal";
  CHECK(runs_of(one_cluster(
            {{kInit, kTry, work, kExpect256, kLoad256, "0000 ffffffff 0 REPLAY_START 0 0 0 0", kTry,
              kBranch, kTry, kBranch, kTry, "0000 ffffffff 0 REPLAY_END 0 0 0 0", work}})) ==
        Lines{"mbarrier.init 0x400 count=1", "mbarrier.test 0x400 phase=0", "0x800 stride=4",
              "mbarrier.arrive 0x400 bytes=256", "tma.load map0 at=4096,0 to=0x0 mbarrier=0x400",
              "mbarrier.wait 0x400 phase=0", "0x800 stride=4"});
}

TEST_CASE("an mbarrier may start in phase 1") {
  CHECK(
      runs_of(one_cluster({{replace_all(kInit, "7ffff8", "fffff8"), kTry}})) ==
      Lines{"mbarrier.init 0x400 count=1", "mbarrier.arrive 0x400", "mbarrier.wait 0x400 phase=0"});
}

TEST_CASE("a kernel whose waits could not end is incomplete, and keeps none") {
  const std::string without_values = kInit.substr(0, kInit.find("Val")) + "NoVal";
  const std::string next_phase = kTry.substr(0, kTry.size() - 1) + "80000000";
  for (const auto& [text, note] : std::vector<std::pair<std::string, std::string>>{
           {one_cluster({{without_values, kExpect256, kLoad256, kTry}}), "arguments of SYNCS"},
           {one_cluster({{kInit, kExpect256, kLoad256, kTry}}, "5"), "of SYNCS, UTMALDG"},
           {one_cluster({{kInit, kExpect256, kTry}}), "copies other bytes than it expects"},
           {one_cluster({{kExpect256, kLoad256, kTry}}), "lacks its count"},
           {one_cluster({{kInit, kExpect256, kLoad256, kTry, next_phase}}), "its arrivals"}}) {
    const Listing listing = list_content(text);
    CHECK(is_incomplete(listing.info));
    CHECK_THAT(text_of(listing.info.notes), contains(note));
    CHECK(std::ranges::count(listing.code.instructions, Operation::Mbarrier,
                             &Instruction::operation) == 0);
  }
}

TEST_CASE("version 6 has wgmma's groups, setmaxnreg and named barriers") {
  const std::string text = one_cluster({{
      "0000 ffffffff 1 R24 HGMMA.64x64x16.F32 1 R24 0 0 0 0 NoVal",
      "0010 ffffffff 1 R24 HGMMA.64x64x16.F32 2 R4 R24 1 0 0 0 NoVal",
      "0020 ffffffff 0 WARPGROUP.DEPBAR.LE 0 0 1 0 NoVal",
      "0030 ffffffff 0 USETMAXREG.DEALLOC.CTAPOOL 0 0 40 0 NoVal",
      "0040 ffffffff 0 BAR.ARV 0 0 3 64 NoVal",
      "0050 ffffffff 1 R7 BAR.SYNC 0 0 64 0 Val 1 00000003",
      "0050 ffffffff 1 R7 BAR.SYNC 0 0 64 0 Val 1 00000004",
  }});
  const Lines runs = runs_of(text);
  CHECK_THAT(runs.at(0), contains("a_descriptor") && !contains("commit"));
  CHECK_THAT(runs.at(1), contains("commit") && !contains("a_descriptor"));
  const Listing listing = list_content(text);
  CHECK_FALSE(is_incomplete(listing.info));
  CHECK(listing.at(2).pending_groups == 1);
  CHECK(listing.at(3).registers == 40);
  CHECK(listing.at(4).barrier == BarrierFields{3, false, 64});
  CHECK(listing.at(5).barrier == BarrierFields{3, true, 64});
  CHECK(listing.at(6).barrier == BarrierFields{4, true, 64});
}

TEST_CASE("a barrier's count of threads may be in a register") {
  const Listing listing = list_content(one_cluster({{
      "0000 ffffffff 0 BAR.SYNC 1 R4 0 2 0 Val 1 00000080",
      "0010 ffffffff 1 R3 BAR.ARV 1 R4 0 0 0 Val 1 00000005 1 00000040",
      "0020 ffffffff 0 BAR.SYNC.DEFER_BLOCKING 0 0 1 128 Val",
  }}));
  CHECK(listing.at(0).barrier == BarrierFields{2, true, 128});
  CHECK(listing.at(1).barrier == BarrierFields{5, false, 64});
  CHECK(listing.at(2).barrier == BarrierFields{1, true, 128});

  // Taken for a barrier of the whole block, this would wait for warps that never come.
  for (const std::string version : {"5", "6"}) {
    const Listing unknown =
        list_content(one_cluster({{"0000 ffffffff 0 BAR.SYNC 1 R4 0 2 0"}}, version));
    CHECK(unknown.at(0).operation == Operation::Compute);
    CHECK_THAT(text_of(unknown.info.notes), contains("no warp waits"));
  }
}

TEST_CASE("the copies that are fitted to a list move exactly its bytes") {
  REQUIRE(rc::check([](std::uint64_t seed) {
    std::mt19937_64 dice(seed);
    std::vector<Address> elements;
    Address next = 0x7f003ffff000 + dice() % 64 * 16;
    const std::uint64_t usual_length = 1 + dice() % 300;
    for (std::uint64_t row = dice() % 12; row > 0; --row) {
      const std::uint64_t length = dice() % 8 == 0 ? 1 + dice() % 8 : usual_length;
      for (std::uint64_t column = 0; column < length; ++column) {
        elements.push_back(next + 4 * column);
      }
      next += dice() % 8 == 0 ? -(1 << 20) : 4096;
    }
    const std::uint64_t filled = dice() % 2 * (dice() % 20000);
    std::ostringstream line;
    line << "0000 ffffffff 0 UTMALDG.3D 0 4 0x400 0 " << 4 * (elements.size() + filled) << ' '
         << 4 * filled << " 3 " << elements.size() + filled << std::hex << std::showbase;
    for (const Address element : elements) {
      line << ' ' << element;
    }
    const Trace trace = open_content(one_cluster({{line.str() + " 0 0 NoVal"}}));
    const KernelReader kernel = trace.file().open_kernel(0);
    std::vector<Address> moved;
    std::uint64_t counted = 0;
    const auto add = [&](Address address, std::uint32_t bytes) {
      for (Address offset = 0; offset < bytes; offset += 4) {
        moved.push_back(address + offset);
      }
    };
    for (const Listed& each : list_kernel(trace.file()).executions) {
      const BulkCopy copy =
          unpack_bulk_copy({.mask = each.sets[0].mask, .offsets = &each.sets[0].addresses});
      add(copy.address, copy.bytes);
      counted += copy.map ? kernel.tensor_maps()[*copy.map].tile_bytes() : copy.bytes;
      for (auto walk = copy.map ? TileWalk(kernel.tensor_maps()[*copy.map], copy.coordinates)
                                : TileWalk();
           !walk.done(); walk.advance()) {
        add(walk.row().address, walk.row().bytes);
      }
    }
    RC_ASSERT(moved == elements);
    RC_ASSERT(counted == 4 * (elements.size() + filled));
  }));
}

TEST_CASE("a fault in a Hopper line is named") {
  check_errors({
      {one_cluster({{replace_all(kLoad256, " 256 0 4 ", " 256 0 2 ")}}), "mode of 3 or 4"},
      {one_cluster({{replace_all(kLoad256, " 256 0 ", " 256 512 ")}}), "out of bounds, not '512'"},
      {one_cluster({{kLoad256.substr(0, 70)}}), "cut off before a delta"},
      {one_cluster({{replace_all(kLoad256, "0x400", "0x1000400")}}), "no rank 1 in a cluster of 1"},
      {one_cluster({{replace_all(kTry, "Val 1", "Val 2")}}), "1 or 32 values"},
      {one_cluster({{kTwoBlocks[1].back()}}, "5"), "rank 1, but its clusters have 1 block"},
  });
}

TEST_CASE("an export says that it loses Hopper's arguments, and reads back as incomplete") {
  const ScratchFolder folder;
  const Trace trace = open_content(
      "kernel k cluster 2\nmbarrier.init 0 count 1\ntma.load 0x1000 bytes 64 to 0 mbarrier 0\n"
      "wgmma m64n8k16 b 0\nload shared 64 peer 1\nst.async 0 mbarrier 0\ncluster.sync");
  CHECK_THAT(text_of(trace.save(folder.path() / "out", TraceFormat::AccelSim)),
             contains("1 kernel has no clusters"));
  const Listing listing = list_kernel(Trace::open(folder.path() / "out").file());
  CHECK_THAT(text_of(listing.info.notes), contains("arguments of HGMMA, STAS, SYNCS, UBLKCP"));
  CHECK(listing.executions.at(3).sets == std::vector{strided_set(kAllLanes, 64, 4)});
}

TEST_CASE("an instruction without its arguments counts only if it is executed") {
  const std::string code = "define 0 UTMALDG.2D\ndefine 1 exit\n";
  CHECK(is_incomplete(list_content(code + "run 0").info));
  CHECK_FALSE(is_incomplete(list_content(code + "run 1").info));
  // Two such kernels, in a file from before there was a note for this.
  const Trace stored = Trace::open("fuzz/inputs/native/stored-without-arguments");
  CHECK(is_incomplete(stored.kernels().at(0)));
  CHECK_FALSE(is_incomplete(stored.kernels().at(1)));
}

}  // namespace
}  // namespace gpusim
