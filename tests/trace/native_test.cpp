#include <rapidcheck.h>

#include <algorithm>
#include <filesystem>
#include <future>
#include <random>
#include <set>

#include "gpusim/error.hpp"
#include "isa/lanes.hpp"
#include "isa/opcodes.hpp"
#include "support/catch.hpp"
#include "support/listing.hpp"
#include "support/scratch_folder.hpp"
#include "trace/kernel_walk.hpp"
#include "trace/native/record_codec.hpp"
#include "trace/native/regrouper.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim {
namespace {

/// The same executions with the warps taking random turns, within each block or across them all.
Listing interleaved(Listing listing, AppendOrder order, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  std::vector<std::pair<std::pair<std::uint64_t, std::uint64_t>, std::size_t>> turns;
  std::uint64_t time = 0;
  for (std::size_t place = 0; place < listing.executions.size(); ++place) {
    const WarpId warp = listing.executions[place].warp;
    time = (place > 0 && listing.executions[place - 1].warp == warp ? time : 0) + engine() % 9;
    turns.push_back({{order == AppendOrder::Any ? 0 : warp.block, time}, place});
  }
  std::sort(turns.begin(), turns.end());
  const std::vector<Listed> in_order = listing.executions;
  for (std::size_t place = 0; place < turns.size(); ++place) {
    listing.executions[place] = in_order[turns[place].second];
  }
  return listing;
}

/// The size of a file with one kernel of `blocks` blocks of 8 warps, which `write_warp` fills.
std::uintmax_t packed_size(std::uint32_t blocks, const std::vector<const char*>& opcodes,
                           const std::function<void(KernelWriter&, WarpId)>& write_warp) {
  const ScratchFolder folder;
  TraceWriter trace(folder.path() / "t");
  KernelWriter kernel(trace, {.grid = {blocks}, .block = {256}}, AppendOrder::WarpByWarp);
  for (const char* opcode : opcodes) {
    kernel.add_instruction(decode_opcode(opcode));
  }
  for (std::uint32_t warp = 0; warp < blocks * 8; ++warp) {
    write_warp(kernel, {warp / 8, warp % 8});
  }
  kernel.finish();
  trace.finish();
  return std::filesystem::file_size(folder.path() / "t");
}

void append_access(KernelWriter& kernel, WarpId warp, std::uint32_t instruction, Address base,
                   const LaneArray& offsets, LaneMask mask = kAllLanes) {
  const LaneAddresses set{.mask = mask, .base = base, .offsets = &offsets};
  kernel.append(warp, instruction, mask, {&set, 1});
}

/// The bytes of a file with two small kernels.
std::string two_kernels(const ScratchFolder& folder) {
  Listing listing = random_listing(3);
  listing.executions.resize(std::min<std::size_t>(listing.executions.size(), 8));
  TraceWriter trace(folder.path() / "whole");
  write_kernel(trace, listing);
  write_kernel(trace, listing);
  trace.finish();
  return folder.read("whole");
}

std::shared_ptr<const TraceFile> open_native(const std::string& path) {
  return std::make_shared<const TraceFile>(File::open(path), "native");
}

void read_everything(const std::string& path) {
  const auto trace = open_native(path);
  for (std::size_t index = 0; index < trace->kernels().size(); ++index) {
    for_each_execution(trace->open_kernel(index), [](const Execution&) {});
  }
}

TEST_CASE("a kernel reads back as it was written, in whatever order its warps came") {
  const auto order = GENERATE(AppendOrder::WarpByWarp, AppendOrder::BlockByBlock, AppendOrder::Any);
  REQUIRE(rc::check([order](std::uint64_t seed) {
    const Listing written = random_listing(seed);
    TraceWriter trace;
    write_kernel(trace,
                 order == AppendOrder::WarpByWarp ? written : interleaved(written, order, seed),
                 order);
    const Listing read = list_kernel(*trace.finish());
    RC_ASSERT(bool(read.executions == written.executions));
    RC_ASSERT(bool(read.code.instructions == written.code.instructions));
    RC_ASSERT(read.info.warp_instructions == written.executions.size());
  }));
}

TEST_CASE("steps that outgrow memory are regrouped through a file, each warp's in order") {
  Regrouper regrouper(2000);
  std::mt19937 engine(1);
  std::vector<std::pair<WarpId, std::uint32_t>> expected;
  for (std::uint32_t step = 0; step < 20000; ++step) {
    const WarpId warp{engine() % 40, static_cast<std::uint32_t>(engine() % 3)};
    regrouper.append(warp, {.first = step});
    expected.emplace_back(warp, step);
  }
  std::sort(expected.begin(), expected.end());
  decltype(expected) drained;
  regrouper.drain([&](WarpId warp, const Step& step) {
    for (std::uint32_t place = 0; place < step.count; ++place) {
      drained.emplace_back(warp, step.first + place);
    }
  });
  CHECK(bool(drained == expected));
}

TEST_CASE("threads open blocks of many frames at once, in any order") {
  constexpr std::uint32_t kBlocks = 90000;
  TraceWriter trace;
  KernelWriter writer(trace, {.grid = {kBlocks * 2}, .block = {32}}, AppendOrder::WarpByWarp);
  writer.add_instruction(decode_opcode("LDG.E"));
  const LaneArray offsets = strided_offsets(4);
  for (std::uint64_t block = 0; block < kBlocks; ++block) {
    append_access(writer, {block * 2 + 1, 0}, 0, block * block, offsets);
  }
  writer.finish();
  const KernelReader kernel = trace.finish()->open_kernel(0);
  REQUIRE(kernel.block_count() == kBlocks);

  const auto count_mistakes = [&](std::uint64_t step) {
    BlockReader reader(kernel);
    WarpStream stream;
    const std::array warps{&stream};
    LaneArray scratch{};
    unsigned mistakes = 0;
    for (std::uint64_t turn = 0; turn < 5000; ++turn) {
      const std::uint64_t ordinal = turn * step % kBlocks;
      mistakes += reader.open_block(ordinal, warps) == ordinal * 2 + 1 ? 0 : 1;
      mistakes += stream.read_addresses(scratch)[1] == ordinal * ordinal + 4 ? 0 : 1;
    }
    return mistakes;
  };
  auto other = std::async(std::launch::async, count_mistakes, 40009);
  CHECK(count_mistakes(17) == 0);
  CHECK(other.get() == 0);
}

TEST_CASE("a pattern has one shape under any mask and base; a random one has none") {
  LaneArray swizzled{};
  LaneArray scattered{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    swizzled[lane] = (lane ^ (lane / 4)) * 16;
    scattered[lane] = lane * lane * lane * 4;
  }
  TraceWriter trace;
  KernelWriter kernel(trace, {.block = {32}});
  for (unsigned index = 0; index < 3; ++index) {
    kernel.add_instruction(decode_opcode("LDS"));
  }
  append_access(kernel, {}, 0, 0, swizzled);
  append_access(kernel, {}, 0, 0, scattered);
  for (const LaneMask mask : {kAllLanes, 0xff00U, 0x10101010U, 0x4U}) {
    append_access(kernel, {}, 1, mask, swizzled, mask);
    append_access(kernel, {}, 2, mask, strided_offsets(12), mask);
  }
  kernel.finish();
  std::array<std::set<std::uint32_t>, 3> shapes;
  for_each_execution(trace.finish()->open_kernel(0), [&](const Execution& execution) {
    shapes.at(execution.instruction).insert(execution.address_sets[0].shape);
  });
  CHECK(shapes[0] == std::set{LaneAddresses::kNoShape});
  CHECK(shapes[1] == std::set{1U});
  CHECK(shapes[2] == std::set{2U});
}

TEST_CASE("regular kernels pack to almost nothing, and random accesses to their entropy") {
  const LaneArray dense = strided_offsets(4);
  const std::vector opcodes{"LDG.E", "LDG.E", "FADD", "FADD", "FADD", "FADD", "FADD", "FADD"};
  const auto write_loop = [&](std::uint64_t trips) {
    return [&dense, trips](KernelWriter& kernel, WarpId warp) {
      const Address thread = (warp.block * 8 + warp.warp) * 128;
      for (std::uint64_t trip = 0; trip < trips; ++trip) {
        append_access(kernel, warp, 0, 0x7f0000000000 + thread + trip * 65536, dense);
        append_access(kernel, warp, 1, 0x7f1000000000 + thread * 1024 + trip * 128, dense);
        kernel.append_run(warp, 2, 6, kAllLanes);
      }
    };
  };
  constexpr double kInstructions = 8.0 * 8 * 10000;
  CHECK(static_cast<double>(packed_size(10000, opcodes, write_loop(1))) / kInstructions < 0.005);
  CHECK(static_cast<double>(packed_size(2, opcodes, write_loop(5000))) / kInstructions < 0.02);

  std::mt19937_64 engine(1);
  const auto gather = [&](KernelWriter& kernel, WarpId warp) {
    LaneArray offsets{};
    std::generate(offsets.begin(), offsets.end(), [&] { return engine() % (16 << 20) * 4; });
    append_access(kernel, warp, 0, 0x7f0000000000, offsets);
  };
  CHECK(packed_size(250, opcodes, gather) / 2000 < 105);
}

TEST_CASE("events, notes and provenance are kept, and repeated launches share their code") {
  const Event allocate{.kind = Event::Kind::Allocate, .address = 4096, .bytes = 9, .name = "a"};
  const Event copy{.kind = Event::Kind::Copy, .stream = 7, .bytes = 1, .pinned = true};
  const Note note{Note::Level::Incomplete, "half"};
  TraceWriter writer;
  writer.set_provenance({"H100", "580", "tool"});
  writer.add_event(allocate);
  write_kernel(writer, {.info = {.stream = 7}, .code = random_listing(1).code});
  writer.add_event(copy);
  writer.add_note(note);
  writer.add_note(note);
  write_kernel(writer, {.code = random_listing(1).code});
  const auto trace = writer.finish();

  CHECK(bool(trace->events() == std::vector{allocate, {.stream = 7}, copy, {.kernel = 1}}));
  CHECK(bool(trace->notes() == std::vector{note}));
  CHECK(trace->provenance().driver == "580");
  CHECK(trace->kernels().at(1).number == 2);
  CHECK(&trace->open_kernel(0).code() == &trace->open_kernel(1).code());
}

TEST_CASE("an abandoned kernel is left out, and the next is unharmed") {
  TraceWriter writer;
  {
    KernelWriter abandoned(writer, {}, AppendOrder::WarpByWarp);
    abandoned.add_instruction(decode_opcode("LDG.E"));
    std::mt19937_64 engine(1);
    LaneArray offsets{};
    for (unsigned count = 0; count < 6000; ++count) {
      std::generate(offsets.begin(), offsets.end(), std::ref(engine));
      append_access(abandoned, {}, 0, 0, offsets);
    }
  }
  write_kernel(writer, random_listing(5));
  const auto trace = writer.finish();
  REQUIRE(trace->kernels().size() == 1);
  CHECK(bool(list_kernel(*trace).executions == random_listing(5).executions));
}

TEST_CASE("unknown opcodes and loads that are all at address 0 are warned of") {
  TraceWriter writer;
  KernelWriter kernel(writer, {});
  for (const char* opcode : {"FROB.X", "FROB.X", "IADD3", "NEVER", "LDG.E"}) {
    kernel.add_instruction(decode_opcode(opcode));
  }
  kernel.append_run({}, 0, 3, kAllLanes);
  kernel.append({}, 1, 0);
  append_access(kernel, {}, 4, 0, {});
  append_access(kernel, {}, 4, 0, {});
  kernel.finish();
  const std::vector<Note> notes = writer.finish()->kernels()[0].notes;
  REQUIRE(notes.size() == 2);
  CHECK_THAT(notes[0].text, contains("'FROB.X' is unknown. It ran 3 times"));
  CHECK_THAT(notes[1].text, contains("address 0"));
}

TEST_CASE("a cut-off file is an error, which says how many of its kernels are whole") {
  const ScratchFolder folder;
  const std::string whole = two_kernels(folder);
  std::set<std::string> counts;
  for (std::size_t size = 0; size < whole.size(); size += 1 + size % 7) {
    const std::string path = folder.write(std::to_string(size), whole.substr(0, size));
    CHECK_THROWS_AS(open_native(path), InputError);
    try {
      open_native(path);
    } catch (const InputError& error) {
      if (const std::string message = error.what(); size >= 12) {
        counts.insert(message.substr(message.rfind("after ")));
      }
    }
  }
  CHECK(counts == std::set<std::string>{"after 0 whole kernels", "after 1 whole kernel",
                                        "after 2 whole kernels"});
}

TEST_CASE("damage anywhere in a file is noticed") {
  const ScratchFolder folder;
  const std::string whole = two_kernels(folder);
  for (std::size_t place = 0; place < whole.size(); place += 1 + place % 3) {
    std::string damaged = whole;
    damaged[place] = static_cast<char>(~damaged[place]);
    INFO("byte " << place);
    CHECK_THROWS_AS(read_everything(folder.write(std::to_string(place), damaged)), InputError);
  }
  std::string newer = whole;
  newer[8] = 5;
  CHECK_THROWS_WITH(open_native(folder.write("newer", newer)), contains("format version 5"));
  CHECK_THROWS_WITH(open_native(folder.write("twice", whole + whole)), contains("follow its end"));
}

/// A file with good checksums and a frame for each of `blocks`, whose one warp has this stream.
std::string forge(const ScratchFolder& folder, const Instruction& instruction,
                  const ByteBuffer& stream, const std::vector<std::uint8_t>& blocks = {0}) {
  const auto path = folder.path() / "forged";
  SectionWriter output(File::create(path), 1);
  KernelIndex index{.shapes = {LaneArray{}}};
  const std::uint64_t data = output.begin_section();
  for (const std::uint8_t block : blocks) {
    ByteBuffer frame{block, 0, 0};
    append_number(frame, stream.size());
    append_bytes(frame, stream);
    const ByteView packed = output.pack(frame);
    index.frames.push_back({.first_block = index.frames.size(),
                            .tails_offset = output.offset(),
                            .size = static_cast<std::uint32_t>(packed.size())});
    output.write(packed);
  }
  output.end_section(data, SectionKind::Data);
  KernelRecord record{.info = {.grid = {9}, .recorded_blocks = blocks.size()}};
  record.code_offset =
      output.write_section(SectionKind::Code, encode_record(KernelCode{{instruction}, {}}));
  record.index_offset = output.write_section(SectionKind::Index, encode_record(index));
  output.write_section(SectionKind::Kernel, encode_record(record));
  output.end_section(output.begin_section(), SectionKind::End);
  output.close();
  return path.string();
}

TEST_CASE("frames whose blocks are repeated or out of order are refused, whichever is read first") {
  const ScratchFolder folder;
  const auto open_blocks = [&](const std::vector<std::uint8_t>& blocks,
                               const std::vector<std::uint64_t>& ordinals) {
    const auto trace = open_native(forge(folder, decode_opcode("EXIT"), {4, 0}, blocks));
    BlockReader reader(trace->open_kernel(0));
    WarpStream stream;
    std::uint64_t last = 0;
    for (const std::uint64_t ordinal : ordinals) {
      last = reader.open_block(ordinal, std::array{&stream});
    }
    return last;
  };
  CHECK(open_blocks({2, 3, 7}, {2, 0, 1}) == 3);
  CHECK_THROWS_WITH(open_blocks({3, 2}, {0, 1}), contains("out of order"));
  CHECK_THROWS_WITH(open_blocks({3, 2}, {1, 0}), contains("out of order"));
  CHECK_THROWS_WITH(open_blocks({2, 3, 3}, {0, 2, 1}), contains("repeated"));
}

TEST_CASE("a stream or an instruction that breaks the rules is refused, checksums or not") {
  const ScratchFolder folder;
  const Instruction load = decode_opcode("LDG.E");
  const ByteBuffer good{4, 0, 8, 0, 0};
  CHECK_NOTHROW(read_everything(forge(folder, load, good)));
  for (const ByteBuffer& stream :
       {ByteBuffer{4, 1, 8, 0, 0}, ByteBuffer{8, 0, 8, 0, 0}, ByteBuffer{0, 0}, ByteBuffer{4, 0},
        ByteBuffer{4, 0, 8, 0, 1}, ByteBuffer{4, 0, 0x88, 0, 0, 8, 1},
        ByteBuffer{4, 0, 0x88, 0, 0, 0xff, 1}, ByteBuffer(40, 0xff)}) {
    CHECK_THROWS_WITH(read_everything(forge(folder, load, stream)), contains("malformed"));
  }
  std::vector<Instruction> broken(7, load);
  broken[0].bytes = 3;
  broken[1].address_sets = 2;
  broken[2].sources = {{kRegisterCount - 2, 3}};
  broken[3].barrier.number = 16;
  broken[4].control = ControlFields{.write_counter = 6};
  broken[5].source_file = 1;
  broken[6].space = Space::None;
  for (const Instruction& instruction : broken) {
    CHECK_THROWS_WITH(read_everything(forge(folder, instruction, good)), contains("'LDG.E' at pc"));
  }
}

}  // namespace
}  // namespace gpusim
