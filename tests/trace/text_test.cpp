#include <rapidcheck.h>

#include <filesystem>
#include <sstream>

#include "opening.hpp"
#include "packing.hpp"
#include "support/catch.hpp"

namespace gpusim {
namespace {

auto fields_of(const KernelInfo& it) {
  return std::tie(it.name, it.number, it.grid, it.block, it.registers_per_thread, it.shared_bytes,
                  it.architecture, it.stream, it.recorded_blocks, it.warp_instructions, it.notes);
}

TEST_CASE("five lines are a vector add, in which each warp carries on from the last") {
  const Listing add = list_content(
      "kernel add grid 3 block 40\nload 0x1000\nload global 0x2000 stride 8\ncompute\nstore shared "
      "0\n");
  REQUIRE(add.executions.size() == 3 * 2 * 4);
  CHECK(add.info.name == "add");
  CHECK(add.code.instructions.size() == 4);
  CHECK(add.address(0, 31) == 0x1000 + 31 * 4);
  CHECK(add.executions[4].mask == 0xff);
  CHECK(add.address(9, 1) == 0x2000 + 41 * 8);
  CHECK(add.address(15, 0) == 32 * 4);
  CHECK(add.at(1).source_line == 3);
  CHECK_FALSE(depends_on(add.at(1), add.at(0)));
  CHECK(depends_on(add.at(2), add.at(0)));
  CHECK(depends_on(add.at(2), add.at(1)));
  CHECK(depends_on(add.at(3), add.at(2)));
  CHECK_THAT(text_of(add.info.notes), contains("loads overlap"));
}

TEST_CASE("a line can be spelt in many ways") {
  const auto expected =
      list_content("kernel k grid 2,2 block 64\nload shared 0x400 bytes 8 stride 16").executions;
  for (const std::string text :
       {"KERNEL k GRID=2x2 BLOCK=64\nLOAD SHARED 0X400 BYTES=8 STRIDE=16",
        "kernel k grid=(2,2,1), block=(64,1,1)\nshared read base: 1KiB, width: 8, stride: 16 # x",
        "kernel k\ngrid 2 2\nblock 64\n\n// note\nld.shared 1024 size 8 stride 16;",
        "grid 2 x 2\nthreads 64\nLDS.64 1k + 16*thread",
        "kernel blocks 4 threads 2*32\nblock all warp 0..1: ld.shared.v2.f32 (64 + thread) << 4"}) {
    INFO(text);
    for (const std::string& saved : {text, as_saved_on_windows(text), packed_with("xz", text)}) {
      const Listing listing = list_content(saved);
      CHECK(bool(listing.executions == expected));
      CHECK(listing.at(0).bytes == 8);
      CHECK(listing.at(0).space == Space::Shared);
    }
  }
}

TEST_CASE("lanes are chosen by a mask, by ranges or by the length of a list") {
  const Listing listing = list_content(
      "load 0x100 mask 0000ff00\nload 0x100 lanes 0-1,5\nload 64, 8, 0x20\nload [7 9] lanes 3,30\n"
      "load local 16\nload constant 4*(lane%2)\nLDSM.16.M88.2 0\ncp.async 0x100 bytes 16 only f to "
      "0x40\n"
      "load 0x100 stride -4 mask 0");
  CHECK(listing.executions[0].sets[0] == strided_set(0xff00, 0x100, 4));
  CHECK(listing.executions[1].mask == 0x23);
  CHECK(listing.executions[2].sets[0] == ListedSet{7, {64, 8, 32}});
  CHECK(listing.address(3, 30) == 9);
  CHECK(listing.executions[4].sets[0] == strided_set(kAllLanes, 16, 0));
  CHECK(listing.address(5, 3) == 4);
  CHECK(listing.executions[6].sets[0] == strided_set(0xffff, 0, 16));
  CHECK(listing.executions[7].sets ==
        std::vector{strided_set(0xf, 0x100, 16), strided_set(kAllLanes, 0x40, 16)});
  CHECK(listing.executions[8].mask == 0);
}

TEST_CASE("each operation, space and unit has a word") {
  const Listing listing = list_content(
      "atomic shared 0\nreduce 8 bytes 8\nload texture 64\nstore local 0\nprefetch 64\nldmatrix 0\n"
      "load 8 cache bypass\n__syncthreads();\nbarrier 3 arrive threads 64\ncommit\nwait 2\nfence\n"
      "shuffle\ncompute fp64\nHMMA.16816.F32\ncompute opcode FROB\nexit");
  std::string opcodes;
  for (const Instruction& instruction : listing.code.instructions) {
    opcodes += instruction.opcode + " ";
  }
  CHECK(opcodes ==
        "ATOMS.ADD RED.E.ADD.64 TEX STL CCTL.E.PF2 LDSM.16.M88.4 LDG.E.STRONG.GPU BAR.SYNC BAR.ARV "
        "LDGDEPBAR DEPBAR.LE MEMBAR.SC.GPU SHFL.IDX DFMA HMMA.16816.F32 FROB EXIT ");
  CHECK(listing.at(8).barrier == BarrierFields{3, false, 64});
  CHECK(listing.at(10).pending_groups == 2);
  CHECK(listing.at(13).unit == Unit::Double);
  CHECK_THAT(text_of(listing.info.notes), contains("'FROB' is unknown"));
}

TEST_CASE("repeats count, nest and chase pointers") {
  const Listing listing = list_content(
      "repeat 2 as row\n repeat 3\n  load 4096*row + 128*i\n end\nend\n"
      "load 0x100 step 64 repeat 2\nload 4096*i repeat 2 dependent\nload 0 dst p src p repeat "
      "2\ncompute 0");
  REQUIRE(listing.executions.size() == 12);
  CHECK(listing.address(5, 1) == 4096 + 256 + 4);
  CHECK(listing.address(7, 0) == 0x140);
  CHECK(listing.at(6).destinations.empty());
  CHECK(listing.at(6).pc == listing.at(7).pc);
  CHECK(depends_on(listing.at(8), listing.at(7)));
  CHECK(depends_on(listing.at(9), listing.at(8)));
  CHECK(depends_on(listing.at(11), listing.at(10)));
}

TEST_CASE("a script may print its warps in any order, and the kernel grows to fit them") {
  std::ostringstream text;
  for (const char* operation : {"load", "store"}) {
    for (int warp = 4999; warp >= 0; --warp) {
      text << "warp " << warp << ": " << operation << " " << 128 * (warp + 1) << "\n";
    }
  }
  const Listing listing = list_content(text.str());
  CHECK(listing.info.grid == Dim3{157});
  CHECK(listing.info.block == Dim3{1024});
  CHECK(listing.code.instructions.size() == 2);
  CHECK(listing.executions.at(9999).warp == WarpId{156, 7});
  CHECK(listing.address(9999, 0) == 128 * 5000);
  CHECK(depends_on(listing.at(9999), listing.at(9998)));

  const Listing sparse = list_content("block 0\nload 4\nblock 5-6\nwarp 2\ncompute");
  CHECK(sparse.info.grid == Dim3{7});
  CHECK(sparse.info.recorded_blocks == 3);
  CHECK(sparse.executions.at(2).warp == WarpId{6, 2});
  CHECK(list_content(repeated("load 4\ncompute\n", 6000)).code.instructions.size() < 300);
}

TEST_CASE("host events are read, and survive a trip through text") {
  const Trace trace = open_content(
      "allocate a 0x1000 1MiB managed\ncopy h2d 0x1000 4KiB pinned stream 2\nrecord 5 stream "
      "2\nawait 5\n"
      "kernel k stream 3\nload 0x1000\nmemcpy d2h 0x1000 64\nmemset 8 9\nmigrate d2h 8 9\n"
      "synchronize\nsynchronize stream 0\nsynchronize event 5\nfree 0x1000\ncompute");
  using enum Event::Kind;
  const std::vector<Event> expected{
      {.kind = Allocate, .address = 0x1000, .bytes = 1 << 20, .managed = true, .name = "a"},
      {.kind = Copy, .stream = 2, .address = 0x1000, .bytes = 4096, .pinned = true},
      {.kind = Record, .stream = 2, .marker = 5},
      {.kind = Wait, .marker = 5},
      {.stream = 3},
      {.kind = Copy, .direction = CopyDirection::DeviceToHost, .source = 0x1000, .bytes = 64},
      {.kind = Memset, .address = 8, .bytes = 9},
      {.kind = Prefetch, .direction = CopyDirection::DeviceToHost, .address = 8, .bytes = 9},
      {.kind = SynchronizeDevice},
      {.kind = SynchronizeStream},
      {.kind = SynchronizeMarker, .marker = 5},
      {.kind = Free, .address = 0x1000},
      {.kernel = 1}};
  CHECK(bool(trace.file().events() == expected));
  const ScratchFolder folder;
  trace.save(folder.path() / "t", TraceFormat::Text);
  CHECK(bool(Trace::open(folder.path() / "t").file().events() == expected));
}

TEST_CASE("a size may have a space before its unit") {
  const Trace trace = open_content(
      "allocate 0x1000 50 MB\nallocate 8 4 m\nkernel k shared 2 KiB\nload 1 MiB + 4*lane");
  CHECK(trace.file().events().at(0).bytes == 50 << 20);
  CHECK(trace.file().events().at(0).name.empty());
  CHECK(trace.file().events().at(1).bytes == 4);
  CHECK(trace.file().events().at(1).name == "m");
  CHECK(trace.kernels().at(0).shared_bytes == 2048);
  CHECK(list_kernel(trace.file()).address(0, 1) == (1 << 20) + 4);
}

TEST_CASE("a second list of registers adds to the first") {
  CHECK(list_content("compute src R1 dst R3 src R2").at(0).sources ==
        std::vector<Operand>{{1, 1, 0}, {2, 1, 1}});
}

TEST_CASE("a copy to the host may be from address 0") {
  const ScratchFolder folder;
  open_content("copy d2h 0x9000 64 from 0").save(folder.path() / "t", TraceFormat::Text);
  const Event copy = Trace::open(folder.path() / "t").file().events().at(0);
  CHECK(copy.address == 0x9000);
  CHECK(copy.source == 0);
}

TEST_CASE("text that names its version is never taken for another format") {
  CHECK(open_content("version 1\nkernel \"MEMTRACE: CTX\"\nexit").format() == "text");
}

TEST_CASE("text and native files hold all of a trace") {
  const TraceFormat format = GENERATE(TraceFormat::Text, TraceFormat::Native);
  REQUIRE(rc::check([format](std::uint64_t seed) {
    Listing written = random_listing(seed);
    written.info.notes = {{Note::Level::Incomplete, "a \"note\""}};
    TraceWriter writer;
    writer.set_provenance({"a GPU", "", "x"});
    writer.add_note({.text = "whole"});
    write_kernel(writer, written);
    const Trace original(writer.finish());
    const ScratchFolder folder;
    original.save(folder.path() / "copy", format);
    const Trace copy = Trace::open(folder.path() / "copy");
    const Listing read = list_kernel(copy.file());
    RC_ASSERT(bool(read.executions == written.executions));
    RC_ASSERT(bool(read.code.instructions == written.code.instructions));
    RC_ASSERT(read.code.source_files == written.code.source_files);
    RC_ASSERT(bool(fields_of(read.info) == fields_of(original.kernels()[0])));
    RC_ASSERT(bool(copy.notes() == original.notes()));
    RC_ASSERT(copy.file().provenance().gpu == "a GPU");
  }));
}

TEST_CASE("a mistake in a text trace is named with its line") {
  check_errors({
      {"", "input: the trace has no kernel"},
      {"# nothing\nallocate 0 4", "has no kernel"},
      {"compute\nlaod 0x10",
       "input:2: 'laod' is not a word that starts a line of a trace (did you mean 'load'?)"},
      {"load 0x10 strde 4",
       "input:1: 'strde' is not an address, a memory space or an option (did you mean 'stride'?)"},
      {"load 0x1G", "'0x1G' is not a decimal or 0x number"},
      {"load 0x10000000000000000", "at most 64 bits"},
      {"load 4*tid", "'tid' is not a number or one of lane, thread"},
      {"load (4", "expected ')'"},
      {"load " + repeated("(", 5000), "nested over 32 deep"},
      {"compute\nload 8/(lane-3)*0", "input:2: in warp 0 of block 0, lane 3 divides by zero"},
      {"load 8 stride -4", "negative"},
      {"load global", "needs an address"},
      {"cp.async 16", "then 'to'"},
      {"load 4 8 12 lanes 0-7", "3 addresses, for 8 lanes"},
      {"load 4 bytes 3", "not 3"},
      {"load 4 bytes 260", "not '260'"},
      {"load 4 mask 1ffffffff", "up to 8 hexadecimal digits"},
      {"load 4 dst R300", "'R300' is not a register"},
      {"load 4 cache bypas", "did you mean 'bypass'"},
      {"store constant 4", "cannot reach"},
      {"barrier 16", "from 0 to 15"},
      {"kernel k grid 0", "input:1: a grid has from 1"},
      {"kernel k block 5000", "not 5000 x 1 x 1"},
      {"kernel k block 64\nwarp 2", "input:2: expected a warp of the block from 0 to 1"},
      {"kernel k grid 2 block 64\nblock 1-2", "a block from 0 to 1"},
      {"compute\ngrid 4", "input:2: a kernel's settings come before"},
      {"compute\nrepeat 2\ncompute", "input:2: this 'repeat' has no 'end'"},
      {"compute\nend", "has no 'repeat'"},
      {"repeat 2\nwarp 1", "inside a 'repeat'"},
      {repeated("repeat 1\n", 17), "input:17: repeats may be nested"},
      {"kernel k grid 1000000 block 1024\ncompute 1000000", "input:2: these lines make 3.2e+13"},
      {"kernel \"k", "closing quote"},
      {"define 1 exit", "expected 0"},
      {"define 0 exit\nrun 1", "a definition from 0 to 0"},
      {"copy h2d 0x10", "expected a size in bytes"},
      {"nonblocking stream 0", "'stream 0' is the default stream"},
      {"migrate d2d 0 4", "not 'd2d'"},
      {"copy h2d 0x10 bytes -4", "expected a size in bytes, not '-4'"},
      {"allocate 0x1000 1,024", "not '024'"},
      {"kernel k grid 4,096", "'4,096' could be one number or two"},
      {"version 0", "expected a version from 1"},
      {"version 4", "has version 4"},
      {"version 4\n" + repeated("words of a later day\n", 9000), "has version 4"},
      {"load \x1b[2J", "\\x1b"},
  });
}

TEST_CASE("a separator after a name does not swallow the settings") {
  for (const std::string heading :
       {"add,grid=4,block=64", "add, grid 4, block 64", "add: grid 4 block 64",
        "name=add;grid:4;block:64", "add,grid 4 block 64", "add,programmatic grid 4 block 64"}) {
    INFO(heading);
    const KernelInfo info = list_content("kernel " + heading + "\ncompute").info;
    CHECK(info.name == "add");
    CHECK(info.warp_instructions == 8);
  }
  for (const std::string name : {"f<a,grid=4>", "ns::f(int,4)", "a,b", "n=5", "conv:3"}) {
    CHECK(list_content("kernel " + name + " grid 2\ncompute").info.name == name);
    CHECK(list_content("kernel " + name + "\ncompute").info.name == name);
  }
  CHECK(open_content("allocate a,0x1000,64\nload 4").file().events().at(0).bytes == 64);
  CHECK(open_content("allocate 0x1000 64 a,managed\nload 4").file().events().at(0).managed);
  CHECK(list_content("compute opcode=FFMA,dst=R7").at(0).destinations.at(0).first == 7);
  check_errors({{"kernel add,gird=4", "did you mean 'grid'"},
                {"kernel add,4096,256", "expected a kernel's setting"},
                {"kernel add<<<4096,256>>>", "a launch is written as in"}});
}

TEST_CASE("a launch is checked before its instructions are expanded") {
  const ImportOptions options{.check_launch = [](const KernelInfo& launch) {
    throw InputError(std::to_string(launch.block.volume()) + " threads");
  }};
  // Expanding it would find the division by zero.
  CHECK_THROWS_WITH(open_content("kernel k block 2048\nload 4/(warp-1)", options),
                    contains("2048 threads"));
}

TEST_CASE("files that are no trace are refused by name") {
  check_errors({{std::string("PK\x03\x04\x14\0", 6), "unpack an archive"},
                {std::string("\177ELF\2\1\1\0", 8), "record a program"},
                {repeated("Dear reader,\n", 30000), "input:1: this is not a trace in any format"},
                {"load " + repeated(repeated(" ", 1024), 5000) + "4", "over 4 MiB long"}});
  const ScratchFolder folder;
  CHECK_THROWS_WITH(Trace::open(folder.path() / "none"), contains("No such file"));
  CHECK_THROWS_WITH(Trace::open(folder.path()), contains("no kernelslist.g"));
}

TEST_CASE("saving never harms an input, and leaves nothing behind when it fails") {
  const ScratchFolder folder;
  const std::string input = folder.write("caf\xc3\xa9 1.txt", "load 4");
  const Trace trace = Trace::open(input);
  CHECK_THROWS_WITH(trace.save(input), contains("also an input"));
  CHECK_THROWS_WITH(trace.save(folder.path(), TraceFormat::AccelSim), contains("new or empty"));
  CHECK_THROWS_AS(trace.save(folder.path() / "no" / "such"), InputError);

  trace.save(folder.path() / "native");
  std::string damaged = folder.read("native");
  damaged[damaged.find("DATA") + 26] ^= 1;
  const Trace broken = Trace::open(folder.write("native", damaged));
  for (const TraceFormat format : {TraceFormat::Native, TraceFormat::Text, TraceFormat::AccelSim}) {
    CHECK_THROWS_WITH(broken.save(folder.path() / "out", format), contains("damaged"));
  }
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 2);
  CHECK(folder.read(input) == "load 4");
}

}  // namespace
}  // namespace gpusim
