// Launches that repeat are stored once.
#include <random>

#include "gpusim/error.hpp"
#include "isa/opcodes.hpp"
#include "support/catch.hpp"
#include "support/listing.hpp"
#include "support/scratch_folder.hpp"
#include "trace/native/block_frame.hpp"
#include "trace/native/record_codec.hpp"

namespace gpusim {
namespace {

/// Six warps that read two buffers at random steps, so that each has a tail that does not pack.
Listing layer(Address weights, Address tokens) {
  Listing listing{.info = {.name = "layer", .grid = {3}, .block = {64}},
                  .code = {{decode_opcode("LDG.E"), decode_opcode("STG.E")}, {}}};
  std::mt19937_64 engine(1);
  for (std::uint32_t warp = 0; warp < 6; ++warp) {
    for (std::uint32_t step = 0; step < 1500; ++step) {
      const Address base = (step % 2 == 0 ? weights : tokens) + engine() % (1 << 20) * 4;
      listing.executions.push_back({{warp / 2, warp % 2},
                                    step % 2,
                                    kAllLanes,
                                    {strided_set(kAllLanes, base, 4 * (1 + step % 12))}});
    }
  }
  return listing;
}

std::shared_ptr<const TraceFile> trace_of(const std::vector<Listing>& launches) {
  TraceWriter writer;
  for (const Listing& launch : launches) {
    write_kernel(writer, launch);
  }
  return writer.finish();
}

bool reads_back(const TraceFile& trace, const std::vector<Listing>& launches) {
  bool same = trace.kernel_count() == launches.size();
  for (std::size_t place = 0; same && place < launches.size(); ++place) {
    same = list_kernel(trace, place).executions == launches[place].executions;
  }
  return same;
}

const Listing& first_layer() {
  static const Listing first_layer = layer(0x7f0000000000, 0x1000);
  return first_layer;
}

std::uint64_t bytes_added_to_first_layer(const TraceFile& trace) {
  const std::uint64_t alone = trace_of({first_layer()})->bytes().size();
  REQUIRE(alone > 20000);
  return trace.bytes().size() - alone;
}

TEST_CASE("an exact repeat takes only its launch's record, and no later version") {
  const std::vector launches(3, first_layer());
  const auto trace = trace_of(launches);
  CHECK(reads_back(*trace, launches));
  CHECK(bytes_added_to_first_layer(*trace) < 2 * 80);
  CHECK(read_format_version(trace->bytes()) == 1);
}

TEST_CASE("launches on other buffers share their warps and their shapes") {
  const std::vector launches{first_layer(), layer(0x2000, 0x7e0000000000), layer(0x40, 0x1000)};
  const auto trace = trace_of(launches);
  CHECK(reads_back(*trace, launches));
  CHECK(bytes_added_to_first_layer(*trace) < 2 * 200);
  CHECK(read_format_version(trace->bytes()) == 4);
}

TEST_CASE("a launch in which one warp differs stores only that warp's tail again") {
  std::vector launches{first_layer(), layer(0x2000, 0x1000)};
  launches[1].executions.erase(launches[1].executions.begin() + 4400);
  const auto trace = trace_of(launches);
  CHECK(reads_back(*trace, launches));
  const std::uint64_t tails = trace->index_of(0).frames.at(0).tails_size;
  const std::uint64_t new_tails = trace->index_of(1).frames.at(0).tails_size;
  CHECK(new_tails > tails / 7);
  CHECK(new_tails < tails / 5);
}

TEST_CASE("a launch that differs only in its tensor maps keeps its own") {
  TraceWriter writer;
  for (const Address address : {0x1000, 0x2000}) {
    KernelWriter kernel(writer, {});
    kernel.add_tensor_map({.address = address, .sizes = {64, 1, 1, 1, 1}, .box = {16, 1, 1, 1, 1}});
    kernel.append_run({}, kernel.add_instruction(decode_opcode("EXIT")), 1, kAllLanes);
    kernel.finish();
  }
  const auto trace = writer.finish();
  CHECK(trace->open_kernel(0).tensor_maps()[0].address == 0x1000);
  CHECK(trace->open_kernel(1).tensor_maps()[0].address == 0x2000);
  CHECK(trace->index_of(0).frames.at(0).tails_offset ==
        trace->index_of(1).frames.at(0).tails_offset);
  CHECK(read_format_version(trace->bytes()) == 3);
}

TEST_CASE("kernels that are copied packed share as written ones do, even if they shared before") {
  const std::vector launches{first_layer(), layer(0x2000, 0x5000), layer(0x40, 0x1000)};
  const auto source = trace_of(launches);
  TraceWriter writer;
  for (const std::size_t place : {1, 2, 0}) {
    writer.add_kernel(*source, place, 0);
  }
  const auto trace = writer.finish();
  CHECK(reads_back(*trace, {launches[1], launches[2], launches[0]}));
  CHECK(bytes_added_to_first_layer(*trace) < 3 * 200);
}

TEST_CASE("nothing is shared with a kernel that was abandoned") {
  TraceWriter writer;
  {
    KernelWriter abandoned(writer, first_layer().info, AppendOrder::WarpByWarp);
    abandoned.code() = first_layer().code;
    for (const Listed& each : first_layer().executions) {
      const LaneAddresses set{.mask = each.mask, .offsets = &each.sets[0].addresses};
      abandoned.append(each.warp, each.instruction, each.mask, {&set, 1});
    }
  }
  const std::vector launches{random_listing(2), first_layer(), first_layer()};
  for (const Listing& launch : launches) {
    write_kernel(writer, launch);
  }
  CHECK(reads_back(*writer.finish(), launches));
}

TEST_CASE("any kernel reads back after others that are much like it") {
  const Listing original = random_listing(GENERATE(1, 2, 3, 4, 5, 6));
  std::vector launches(4, original);
  for (Listed& execution : launches[1].executions) {
    for (ListedSet& set : execution.sets) {
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        set.addresses[lane] += (set.mask >> lane & 1) * 0x4000;
      }
    }
  }
  launches[2].executions.resize(original.executions.size() / 2);
  CHECK(reads_back(*trace_of(launches), launches));
}

TEST_CASE("a frame whose shifts or tails are out of range is refused") {
  const auto trace = trace_of({first_layer(), layer(0x2000, 0x1000)});
  FrameEntry entry = trace->index_of(1).frames.at(0);
  const auto read = [&] { return BlockFrame(trace->bytes(), trace->kernel(1), entry, 3); };
  REQUIRE(read().warps.size() == entry.tail_gaps.size());
  std::string cause = "longer than its place";
  SECTION("before the file") {
    entry.tail_gaps[0].value -= trace->bytes().size();
  }
  SECTION("after it") {
    entry.tail_gaps.back().value += trace->bytes().size();
  }
  SECTION("too few tails") {
    entry.tail_gaps.pop_back();
    cause = "more tails than its index says";
  }
  SECTION("too many shifts") {
    entry.base_shifts.resize(65);
    cause = "more base shifts than slots";
  }
  CHECK_THROWS_WITH(read(), contains(cause));
}

TEST_CASE("stored parts are found once they are kept, until the table is full") {
  StoredParts<int> parts(2);
  parts.add({1}, 10);
  CHECK(parts.find({1}) == nullptr);
  parts.keep_added();
  parts.add({2}, 20);
  parts.drop_added();
  parts.keep_added();
  CHECK(*parts.find({1}) == 10);
  CHECK(parts.find({2}) == nullptr);
  for (const std::uint64_t content : {3, 4, 5}) {
    parts.add({content}, 30);
  }
  parts.keep_added();
  CHECK(parts.find({1}) == nullptr);
  CHECK(parts.find({4}) != nullptr);
  CHECK(parts.find({5}) == nullptr);
}

TEST_CASE("the code of many kernels is decoded once, and the least recently used goes first") {
  SectionWriter output(File::temporary(), 1);
  std::vector<std::uint64_t> offsets;
  while (offsets.size() < 100) {
    const KernelCode code{std::vector(100, decode_opcode("FADD")), {}};
    offsets.push_back(output.write_section(SectionKind::Code, encode_record(code)));
  }
  const File file = output.close();
  const auto keeps_first = [&](CodeCache& cache, bool uses_it_between) {
    const auto first = cache.code_at(file, offsets[0]);
    for (const std::uint64_t offset : offsets) {
      cache.code_at(file, offset);
      cache.code_at(file, uses_it_between ? offsets[0] : offset);
    }
    return cache.code_at(file, offsets[0]) == first;
  };
  CodeCache usual;
  CodeCache small(1000 * sizeof(Instruction));
  CHECK(keeps_first(usual, false));
  CHECK(keeps_first(small, true));
  CHECK_FALSE(keeps_first(small, false));
}

TEST_CASE("launches with one name keep their own sizes and notes") {
  const Note note{Note::Level::Warning, "odd"};
  const auto trace = trace_of({{.info = {.name = "k", .grid = {2}, .stream = 3}},
                               {.info = {.name = "k", .number = 9, .grid = {5}}},
                               {.info = {.name = "k", .block = {64}, .notes = {note}}}});
  const std::vector<KernelInfo>& all = trace->kernels();
  REQUIRE(all.size() == 3);
  CHECK(std::tuple(all[0].number, all[0].grid.x, all[0].stream) == std::tuple(1U, 2U, 3U));
  CHECK(std::tuple(all[1].number, all[1].grid.x, all[1].stream) == std::tuple(9U, 5U, 0U));
  CHECK(all[1].notes.empty());
  CHECK(bool(trace->kernel(2).notes == std::vector{note}));
  CHECK(trace->kernel(2).block.x == 64);
  CHECK(trace->kernel(2).name == "k");
}

}  // namespace
}  // namespace gpusim
