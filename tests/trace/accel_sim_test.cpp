#include <rapidcheck.h>

#include <cstdlib>
#include <filesystem>

#include "base/text.hpp"
#include "isa/lanes.hpp"
#include "isa/opcodes.hpp"
#include "opening.hpp"
#include "packing.hpp"
#include "support/catch.hpp"

namespace gpusim {
namespace {

std::string header(const std::string& version = "5", const std::string& grid = "1,1,1",
                   int threads = 32) {
  return "-kernel name = _Z1fv\n-kernel id = 7\n-grid dim = (" + grid + ")\n-block dim = (" +
         std::to_string(threads) +
         ",1,1)\n-shmem = 64\n-nregs = 12\n-binary version = 123\n-cuda stream id = -1\n"
         "-shmem base_addr = 0x00007f0002000000\n-local mem base_addr = 0x00007f0000000000\n"
         "-new key = 1\n-accelsim tracer version = " +
         version + "\n\n#traces format = PC mask\n\n";
}

std::string block(const std::string& place, const std::vector<std::string>& lines) {
  return "#BEGIN_TB\n\nthread block = " + place +
         "\n\nwarp = 0\ninsts = " + std::to_string(lines.size()) + "\n" + join(lines, " \n") +
         "\n\n#END_TB\n";
}

/// A kernel whose first instruction is on line 22.
std::string one_warp(const std::vector<std::string>& lines, const std::string& version = "5",
                     int threads = 32) {
  return header(version, "1,1,1", threads) + block("0,0,0", lines);
}

using Access = std::tuple<WarpId, Operation, Space, int, CachePolicy, ListedSet>;

/// What decides a kernel's requests, sectors and wavefronts.
std::vector<Access> accesses_of(const Listing& listing) {
  std::vector<Access> accesses;
  for (std::size_t place = 0; place < listing.executions.size(); ++place) {
    const Instruction& it = listing.at(place);
    std::vector<ListedSet> sets = listing.executions[place].sets;
    if (sets.size() == 2 &&
        (std::popcount(sets[1].mask) == 1 ||
         stride_of({.mask = sets[1].mask, .offsets = &sets[1].addresses}) == it.bytes)) {
      sets[1].addresses = {};  // Wherever such a destination lies, it has no conflict.
    }
    for (const ListedSet& set : sets) {
      if (set.mask != 0) {
        accesses.emplace_back(listing.executions[place].warp, it.operation, it.space, it.bytes,
                              it.cache_policy, set);
      }
    }
  }
  return accesses;
}

Trace through_accel_sim(const Trace& trace, const ScratchFolder& folder) {
  trace.save(folder.path() / "out", TraceFormat::AccelSim);
  return Trace::open(folder.path() / "out" / "kernelslist.g");
}

TEST_CASE("each address mode gives the lanes of the mask their addresses") {
  const std::string text = one_warp({
      "0000 ffffffff 1 R4 LDG.E.64 1 R2 8 1 0x7000 -8 0",
      "0010 00000501 0 STG.E.S16 2 R2 R4 4 2 0x100 -16 32 0",
      "0020 00000006 1 R5 LDS 1 R255 4 0 0x00007f0002000010 0x00007f0002000000 0",
      "0030 00000000 1 R5 LDG.E 1 R2 4 1 0x0 0 0",
      "0040 00000005 1 R5 LDL 1 R1 4 1 0xfffcb0 4 5 6 Val 1 0x0",
      "0050 FFFFFFFF 1 R6 LDC 0 0",
  });
  const Listing listing = list_content(text);
  CHECK(listing.info.number == 7);
  CHECK(listing.info.architecture == 123);
  CHECK(listing.executions[0].sets[0] == strided_set(kAllLanes, 0x7000, Address{0} - 8));
  CHECK(listing.address(1, 8) == 0xf0);
  CHECK(listing.address(1, 10) == 0x110);
  CHECK(listing.at(1).bytes == 2);
  CHECK(listing.executions[2].sets[0] == ListedSet{6, {0, 0x10, 0}});
  CHECK(listing.executions[3].sets[0].mask == 0);
  CHECK(listing.address(4, 2) == 0xfffcb4);
  CHECK(listing.at(5).address_sets == 0);
  CHECK(listing.info.notes.empty());
  CHECK(list_content(as_saved_on_windows(text)).executions == listing.executions);
}

TEST_CASE("a delta may have any length and sign, and any white space around it") {
  const std::string space = GENERATE(" ", "  ", "\t");
  const std::string immediate = GENERATE("", " 0");
  for (std::int64_t size = 7; size < std::int64_t{1} << 59; size = size * 10 + 3) {
    std::string line = "0000 00000007 1 R4 LDG.E 1 R2 4 2 0x10";
    for (const std::int64_t delta : {size, -size}) {
      line += space + std::to_string(delta);
    }
    const Listing listing = list_content(one_warp({line + immediate}));
    CHECK(listing.executions.at(0).sets[0] == ListedSet{7, {0x10, Address{0x10} + size, 0x10}});
  }
}

TEST_CASE("an instruction that recurs takes each line's own mask") {
  const std::vector<LaneMask> masks{1, 1, 1, 3, 1, 3, 3, 3, 0, 0, 1};
  std::vector<std::string> lines;
  lines.reserve(masks.size());
  for (const LaneMask mask : masks) {
    lines.push_back("0000 0000000" + std::to_string(mask) + " 1 R4 FADD 1 R2 0 0");
  }
  const Listing listing = list_content(one_warp(lines));
  REQUIRE(listing.executions.size() == masks.size());
  for (std::size_t place = 0; place < masks.size(); ++place) {
    CHECK(listing.executions[place].mask == masks[place]);
  }
}

TEST_CASE("old versions have more columns, and may have more addresses than lanes") {
  const Listing old =
      list_content(one_warp({"0 0 0 0 0000 00000001 1 R4 LDG.E 1 R2 4 0 0x10 0x20"}, "1.2"));
  CHECK(old.executions.at(0).sets[0] == ListedSet{1, {0x10}});
  const Listing with_core =
      list_content(one_warp({"3 17 0000 00000003 1 R4 LDG.E 1 R2 4 2 0x10 4 4 4"}, "3"));
  CHECK(with_core.address(0, 1) == 0x14);
}

TEST_CASE("a raw file is regrouped by warp, with its source lines and its pairs of LDGSTS") {
  const std::string copy = " 42 0010 00000003 0 LDGSTS.E.128 2 R1 R2 16 2 ";
  const std::string start = "-enable lineinfo = 1\n" + header("5", "1,2,1", 2) + "0 1 0 0" + copy +
                            "0x40 128 0\n0 0 0 0" + copy + "0x80 16 0\n" + "0 1 0 0" + copy +
                            "0x7000 -28672 0\n0 0 0 0" + copy + "0x9000 16 0\n" +
                            "0 1 0 0 43 0020 00000003 0 EXIT 0 0 0\n";
  const Listing listing = list_content(start + "0 0 0 0 43 0020 00000003 0 EXIT 0 0 0\n");
  REQUIRE(listing.executions.size() == 4);
  CHECK(listing.executions[0].sets ==
        std::vector{strided_set(3, 0x9000, 16), strided_set(3, 0x80, 16)});
  CHECK(listing.executions[2] ==
        Listed{{1, 0}, 0, 3, {strided_set(1, 0x7000, 0), strided_set(3, 0x40, 128)}});
  CHECK(listing.at(0).source_line == 42);
  CHECK(listing.info.notes.empty());
  CHECK_THAT(text_of(list_content(start).info.notes),
             contains("Only 2 of 4 threads reach an EXIT"));
}

TEST_CASE("dependences that the format hides are recovered") {
  const Listing listing = list_content(one_warp({
      "0000 ffffffff 1 R4 LDG.E.128 1 R2 16 1 0x7000 16 0",
      "0010 ffffffff 0 SHFL.IDX 3 R9 R7 R255 0 0",
      "0020 ffffffff 0 ATOMG.E.ADD.STRONG.GPU 3 R10 R2 R9 4 1 0x8000 4 0",
      "0030 ffffffff 0 ISETP.GE.AND 1 R10 0 0",
      "0040 00000000 0 BRA 0 0 0",
      "0000 ffffffff 1 R20 HGMMA.64x32x16.F32 1 R20 1 0 0",
  }));
  for (std::size_t place = 1; place < 5; ++place) {
    CHECK(depends_on(listing.at(place), listing.at(place - 1)));
  }
  CHECK(listing.at(5).sources == std::vector<Operand>{{20, 16, 2}});
}

TEST_CASE("spaces, rows, barriers and groups are recovered, and losses are noted") {
  const Listing listing = list_content(one_warp(
      {
          "0000 ffffffff 1 R4 LD.E 1 R2 4 1 0x7f0002000100 4 0",
          "0000 ffffffff 1 R4 LD.E 1 R2 4 1 0x7f0000000100 0 0",
          "0000 ffffffff 1 R4 LD.E 1 R2 4 1 0x7f0003000100 4 0",
          "0010 ffffffff 1 R4 LDSM.16.M88.2 1 R2 2 1 0x1000400 16 0",
          "0020 ffffffff 0 LDGSTS.E.64 2 R1 R2 8 1 0x7000 8 0",
          "0030 ffffffff 0 DEPBAR.LE 0 0 2",
          "0040 ffffffff 0 BAR.SYNC 0 0 3",
          "0050 ffffffff 0 BAR.SYNC 0 0 64",
          "0060 00000001 0 UTMALDG.2D 1 UR4 4 0x400 0 4096 0 3 1 0x7000",
          "0070 ffffffff 1 R4 LDX.64 1 R2 8 1 0x7000 8 0",
      },
      "5", 128));
  CHECK(listing.at(0).space == Space::Shared);
  CHECK(listing.at(1).space == Space::Local);
  CHECK(listing.at(2).space == Space::Global);
  CHECK(listing.address(0, 0) == 0x100);
  CHECK(listing.address(1, 9) == 0x100);
  CHECK(listing.executions[3].sets[0] == strided_set(0xffff, 0x400, 16));
  CHECK(listing.executions[4].sets[1] == strided_set(kAllLanes, 0, 8));
  CHECK(listing.at(5).pending_groups == 2);
  CHECK(listing.at(6).barrier.number == 3);
  CHECK(listing.at(7).operation == Operation::Compute);
  CHECK(listing.at(9).operation == Operation::Load);
  for (const char* part : {"lacks the arguments of UTMALDG", "1 LDGSTS",
                           "barriers for part of a block", "'LDX.64' is unknown"}) {
    CHECK_THAT(text_of(listing.info.notes), contains(part));
  }
}

TEST_CASE("warps may be empty and blocks left out") {
  const std::string cluster = "2,0,0\ncluster id = 1,0,0\ncluster rank = 0";
  const Listing listing = list_content(header("5", "3,1,1", 64) + block("0,0,0", {}) +
                                       block(cluster, {"0000 ffffffff 0 NOP 0 0 0"}));
  CHECK(listing.executions == std::vector<Listed>{{{2, 0}, 0, kAllLanes, {}}});
  CHECK_THAT(text_of(listing.info.notes), contains("only 2 of the grid's 3 blocks"));
}

TEST_CASE("a fault in an Accel-Sim file is named with its line") {
  const std::string nop = "0000 ffffffff 0 NOP 0 0 0";
  check_errors({
      {one_warp({nop}, "7"), "input:12: tracer version '7' is newer"},
      {header("5", "1,x,1"), "input:3: '(1,x,1)' is not a value for 'grid dim'"},
      {header("5", "0,1,1"), "input:3: a grid has from 1"},
      {"-kernel name = f\n#BEGIN_TB", "no '-grid dim' line"},
      {one_warp({nop, "0010 fffffffg 0 NOP 0 0 0"}), "input:23: expected a mask, not 'fffffffg'"},
      {one_warp({nop, nop + "x"}), "input:23: expected an immediate, not '0x'"},
      {one_warp({nop + " 0 0"}), "expected the end of the line"},
      {one_warp({"0000 ffffffff 1 R300 MOV 0 0 0"}), "expected a register, not 'R300'"},
      {one_warp({"0000 ffffffff 1 R1 LDG 0 4 3 0x10 4 0"}), "an address mode"},
      {one_warp({"0000 ffffffff 1 R1 LDG 0 4 1 0x1z 4 0"}), "expected an address, not '0x1z'"},
      {one_warp({"0000 0000000f 1 R1 LDG 0 4 2 0x10 4"}), "cut off before a delta"},
      {one_warp({"0000 00000003 1 R1 LDG 0 4 0 0x10 0"}), "an address for each lane"},
      {header() + block("1,0,0", {nop}), "input:18: block 1,0,0 is outside the grid"},
      {one_warp({nop}) + block("0,0,0", {nop}), "repeated or out of order"},
      {header() + "0 0 0 1 " + nop, "input:16: there is no warp 1"},
      {"MemcpyHtoD,0x10,4x\n", "input:1: expected 'MemcpyHtoD,ADDRESS,BYTES'"},
      {"MemcpyHtoD,0x10,4\nkernel-1.traceg",
       "input:2: the kernel file 'kernel-1.traceg' is missing"},
      {"MemcpyHtoD,0x10,4\n", "has no kernel"},
  });
}

TEST_CASE("a grouped file that is cut off anywhere is an error") {
  const std::vector<std::string> lines{"0000 ffffffff 1 R4 LDG.E 1 R2 4 1 0x7000 4 0",
                                       "0010 ffffffff 0 EXIT 0 0 0"};
  const std::string whole = header("5", "2,1,1") + block("0,0,0", lines) + block("1,0,0", lines);
  for (std::size_t size = 1; size + 1 < whole.size(); ++size) {
    INFO(whole.substr(0, size));
    CHECK_THAT(error_from(whole.substr(0, size)), contains("input:"));
  }
}

TEST_CASE("a folder is read by its list, or else by its files' numbers") {
  const ScratchFolder folder;
  folder.write("kernel-10.traceg", one_warp({"0000 ffffffff 0 NOP 0 0 0"}));
  folder.write("kernel-9-ctx_0x1.traceg", one_warp({}));
  folder.write("kernel-9-ctx_0x1.trace", "the same launch, before grouping");
  CHECK(Trace::open(folder.path()).kernels().at(1).warp_instructions == 1);
  folder.write("kernelslist.g",
               "MemcpyHtoD,0x00007f1200000000,4096\r\n\r\nkernel-10.traceg.xz\r\n");
  const Trace listed = Trace::open(folder.path());
  CHECK(listed.kernels().size() == 1);
  CHECK(listed.file().events().at(0).bytes == 4096);
  CHECK_THROWS_WITH(listed.save(folder.path() / "kernel-10.traceg"), contains("also an input"));
}

TEST_CASE("each context's list is read, with its copies") {
  const ScratchFolder folder;
  folder.write("kernel-1-ctx_0x5.traceg.gz", packed_with("gzip", one_warp({})));
  folder.write("kernelslist_ctx_0x5", "MemcpyHtoD,0x1000,64\nkernel-1-ctx_0x5.trace.xz\n");
  CHECK(Trace::open(folder.path()).file().events().at(0).bytes == 64);

  folder.write("kernel-1-ctx_0x6.traceg", one_warp({}));
  folder.write("kernelslist_ctx_0x6", "this gives way to the grouped list");
  folder.write("kernelslist_ctx_0x6.g", "MemcpyHtoD,0x1000,128\nkernel-1-ctx_0x6.traceg\n");
  const Trace both = Trace::open(folder.path());
  CHECK(both.kernels().size() == 2);
  CHECK(both.file().events().at(2).bytes == 128);
  CHECK_THAT(text_of(both.notes()), contains("2 CUDA contexts"));

  folder.write("kernelslist.g", "kernel-1-ctx_0x5.traceg\n");
  CHECK_THAT(text_of(Trace::open(folder.path()).notes()), contains("Only kernelslist.g was read"));
}

TEST_CASE("a fork's columns are passed over if its format line declares them") {
  const std::vector<std::string> lines{"0000 ffffffff 0 STG.E 2 R2 R4 4 1 0x1000 4 0",
                                       "0010 ffffffff 0 DEPBAR.LE 0 0 2"};
  const auto [declared, values] = GENERATE(table<std::string, std::string>({
      {"[STORE_DATA num_regs [REGx:Ty:value ...]]", " STORE_DATA F32 1 REG0:T0:0x1"},
      {"clock sm", " 123456 7"},
  }));
  const std::string forked = one_warp({lines[0] + values, lines[1] + values});
  const Listing listing =
      list_content(replace_all(forked, "PC mask", "PC mask [mem_addresses] immediate " + declared));
  CHECK(listing.executions == list_content(one_warp(lines)).executions);
  CHECK(listing.at(1).pending_groups == 2);
  CHECK_THAT(text_of(listing.info.notes), contains(declared));
  CHECK_THAT(error_from(forked), contains("input:22:"));
}

TEST_CASE("an export has what Accel-Sim's own reader needs") {
  const ScratchFolder folder;
  const Trace trace = open_content(
      "kernel k grid 2 block 40 arch 90\nblock 1 warp 0\nload 0 dst R1\nVIADD dst R2 src "
      "R1,R2,R3,R4,R5,P0\n"
      "REDG.E.ADD.F64 0x100\nSTSM.16.M88.2 0\ncp.async 0x100 to 0\nexit lanes 0-3\nfree 0");
  CHECK(trace.save(folder.path() / "out", TraceFormat::AccelSim).size() == 3);
  const std::string text = folder.read("out/kernel-1.traceg");
  for (const char* part :
       {"-binary version = 86\n",
        "\n#traces format = ", "thread block = 0,0,0\n\nwarp = 0\ninsts = 1\n",
        " 000000ff 0 EXIT 0 0 0 \n", " fffffff0 0 EXIT 0 0 0 \n",
        " LDG.E 1 R255 4 1 0x10000000000 4 0 \n", " IADD3.FOR.VIADD 4 R1 R2 R3 R4 0 0 \n",
        " RED.E.ADD.64.FOR.REDG.E.ADD.F64 ", " STS.128.FOR.STSM.16.M88.2 ", "insts = 7\n"}) {
    CHECK_THAT(text, contains(part));
  }
  const Listing read = list_kernel(Trace::open(folder.path() / "out").file());
  CHECK(read.at(3).opcode == "VIADD");
  CHECK(read.info.architecture == 90);
}

TEST_CASE("an export reads back with the same accesses") {
  REQUIRE(rc::check([](std::uint64_t seed) {
    // Addresses are brought into the ranges that their spaces have on a GPU.
    Listing written = random_listing(seed);
    for (Listed& listed : written.executions) {
      const Instruction& instruction = written.code.instructions[listed.instruction];
      for (std::size_t index = 0; index < listed.sets.size(); ++index) {
        ListedSet& set = listed.sets[index];
        const bool is_offset =
            index == 1 || instruction.space == Space::Shared || instruction.space == Space::Local;
        set.mask = index == 1 ? listed.mask : set.mask & addressing_lanes(instruction.opcode);
        for (unsigned lane = 0; lane < kWarpSize; ++lane) {
          const Address address = is_offset ? set.addresses[lane] % 65536
                                            : set.addresses[lane] % (1ULL << 36) + (1ULL << 32);
          set.addresses[lane] = (set.mask >> lane) % 2 == 1 ? address : 0;
        }
      }
    }
    TraceWriter writer;
    write_kernel(writer, written);
    const Listing read =
        list_kernel(through_accel_sim(Trace(writer.finish()), ScratchFolder()).file());
    RC_ASSERT(bool(accesses_of(read) == accesses_of(written)));
  }));
}

// Real traces are not ours to ship. To run this, name a folder with a subfolder for each:
//   GPUSIM_ACCEL_SIM_TRACES=FOLDER build/tests/test_trace '[real]'
TEST_CASE("real traces are whole, and an export of each has the same accesses", "[.real]") {
  const char* const folder = std::getenv("GPUSIM_ACCEL_SIM_TRACES");
  REQUIRE(folder != nullptr);
  std::size_t kernels = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (!entry.is_directory()) {
      continue;
    }
    INFO(entry.path());
    const Trace trace = Trace::open(entry.path());
    const Trace copy = through_accel_sim(trace, ScratchFolder());
    for (std::size_t index = 0; index < trace.kernels().size(); ++index) {
      const Listing listing = list_kernel(trace.file(), index);
      const Listing copied = list_kernel(copy.file(), index);
      CHECK(text_of(listing.info.notes).empty());
      CHECK(copied.executions.size() == listing.executions.size());
      CHECK(bool(accesses_of(copied) == accesses_of(listing)));
      ++kernels;
    }
  }
  CHECK(kernels > 0);
}

}  // namespace
}  // namespace gpusim
