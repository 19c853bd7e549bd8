// From spools that were recorded on an H100 to traces. The kernels are in programs/cases.cu.
#include "capture/conversion.hpp"

#include <algorithm>
#include <bit>
#include <random>
#include <set>
#include <tuple>

#include "capture/execution_counts.hpp"
#include "gpusim/error.hpp"
#include "support/catch.hpp"
#include "support/listing.hpp"
#include "support/scratch_folder.hpp"

namespace gpusim::capture {
namespace {

namespace fs = std::filesystem;
using Level = Note::Level;

/// A copy of a recorded spool, which a test may change.
class Recording {
 public:
  explicit Recording(const std::string& name) {
    fs::copy("tests/frontend/capture/recorded/" + name, folder_.path());
  }

  const ScratchFolder& folder() const { return folder_; }

  std::shared_ptr<const TraceFile> convert() const {
    const Spool spool = Spool::open(folder_.path());
    return convert_spool(spool, read_journal(spool.folder()), folder_.path() / "out.gtrace");
  }

  Listing kernel(const std::string& name) const {
    const auto trace = convert();
    const auto found = std::ranges::find(trace->kernels(), name, &KernelInfo::name);
    REQUIRE(found != trace->kernels().end());
    return list_kernel(*trace, found - trace->kernels().begin());
  }

  fs::path counts_of(std::uint64_t launch) const {
    return folder_.path() / ("launch-" + std::to_string(launch) + ".counts");
  }

 private:
  ScratchFolder folder_;
};

std::vector<Listed> executions_of(const Listing& kernel, std::string_view opcode) {
  std::vector<Listed> found = kernel.executions;
  std::erase_if(found, [&](const Listed& execution) {
    return !kernel.code.instructions[execution.instruction].opcode.starts_with(opcode);
  });
  return found;
}

bool has_note(const Listing& kernel, Level level, std::string_view text) {
  return std::ranges::any_of(kernel.info.notes, [&](const Note& note) {
    return note.level == level && note.text.find(text) != std::string::npos;
  });
}

/// Every access that has lanes, in a form that does not depend on the way taken between them.
std::multiset<std::tuple<WarpId, std::uint32_t, LaneMask, Address>> accesses(
    const Listing& kernel) {
  std::multiset<std::tuple<WarpId, std::uint32_t, LaneMask, Address>> result;
  for (const Listed& each : kernel.executions) {
    const Space space = kernel.code.instructions[each.instruction].space;
    if (each.mask != 0 && !each.sets.empty() &&
        (space == Space::Global || space == Space::Shared)) {
      result.emplace(each.warp, each.instruction, each.mask,
                     each.sets[0].addresses[std::countr_zero(each.mask)]);
    }
  }
  return result;
}

std::string error_of(const Recording& recording) {
  try {
    recording.convert();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace

TEST_CASE("Each instruction runs exactly as often as the profiler counted") {
  const Recording small("small");
  const auto trace = small.convert();
  REQUIRE(trace->kernels().size() == 16);
  for (std::size_t index = 0; index < trace->kernels().size(); ++index) {
    const Listing kernel = list_kernel(*trace, index);
    if (kernel.info.name == "polling" || kernel.info.name == "calls") {
      continue;
    }
    ExecutionCounts counts = read_counts(small.counts_of(kernel.info.number));
    for (const Listed& execution : kernel.executions) {
      --counts.at(execution.instruction).warps;
    }
    CAPTURE(kernel.info.name);
    CHECK(std::ranges::count(counts, 0, &ExecutionCount::warps) == std::ssize(counts));
    CHECK_FALSE(has_note(kernel, Level::Warning, ""));
  }
}

TEST_CASE("A copy has its shape, addresses, masks and source lines") {
  const Listing copy = Recording("small").kernel("copy");
  CHECK(copy.info.grid == Dim3{2});
  CHECK(copy.info.block == Dim3{64});
  CHECK(copy.info.architecture == 90);
  CHECK(copy.info.registers_per_thread == 10);
  CHECK(copy.info.notes.empty());
  const std::vector<Listed> loads = executions_of(copy, "LDG");
  REQUIRE(loads.size() == 3);
  const Address start = loads[0].sets.at(0).addresses[0];
  CHECK(loads[2].warp == WarpId{1, 0});
  CHECK(loads[2].sets.at(0) == strided_set(0xffff, start + 64 * 4, 4));
  const Instruction& load = copy.code.instructions[loads[0].instruction];
  CHECK(load.control.value().write_counter == 2);
  const std::string& file = copy.code.source_files.at(load.source_file);
  CHECK(file == "tests/capture/programs/cases.cu");
  CHECK(load.source_line == 24);
}

TEST_CASE("A loop that leaves no record makes the same trips in every round of every warp") {
  const Listing kernel = Recording("small").kernel("silent_loop");
  std::vector<unsigned> trips;
  for (const Listed& execution : kernel.executions) {
    const std::string& opcode = kernel.code.instructions[execution.instruction].opcode;
    if (opcode.starts_with("LDG")) {
      trips.push_back(0);
    } else if (opcode == "FFMA") {
      ++trips.back();
    }
  }
  CHECK(trips == std::vector<unsigned>(4 * 3, 50));
}

TEST_CASE("Scattered addresses and predicated stores are kept lane by lane") {
  const Listing kernel = Recording("small").kernel("ragged");
  const std::vector<Listed> loads = executions_of(kernel, "LDG");
  const Address start = loads.at(0).sets.at(0).addresses[1] - 37 * 4;
  for (unsigned step = 0; step < 10; ++step) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const Address wanted = step < lane * 7 % 11 ? start + (lane * 37 % 1000 + step * 64) * 4 : 0;
      CHECK(loads.at(step).sets.at(0).addresses[lane] == wanted);
    }
  }
  const std::vector<Listed> stores = executions_of(kernel, "STG");
  CHECK(stores.size() == 44);
  CHECK(std::ranges::count(stores, 0U, &Listed::mask) == 30);
}

TEST_CASE("Shared memory, asynchronous copies, barriers and the stack") {
  const Recording small("small");
  CHECK(small.kernel("reduce").info.shared_bytes == 512);
  const Listing staged = small.kernel("staged");
  CHECK(staged.info.shared_bytes == 1024);
  const Listed copy = executions_of(staged, "LDGSTS").at(1);
  CHECK(copy.sets.at(0).mask == 0xffff);
  CHECK(copy.sets.at(1) == strided_set(kAllLanes, 512, 16));
  CHECK(executions_of(staged, "LDSM").at(0).sets.at(0) == strided_set(0xffff, 0, 16));
  CHECK(executions_of(staged, "STL").at(0).sets.at(0) == strided_set(kAllLanes, 0, 0));
  CHECK(executions_of(staged, "LDL").at(0).sets.at(0).addresses[2] == 12);
  const auto barrier = [](const Listing& kernel, std::string_view opcode) {
    return kernel.code.instructions[executions_of(kernel, opcode).at(0).instruction].barrier;
  };
  CHECK(barrier(staged, "BAR") == BarrierFields{3, true, 64});

  const Listing arrive = small.kernel("arrive");
  CHECK(barrier(arrive, "BAR.ARV") == BarrierFields{2, false, 64});
  CHECK(executions_of(arrive, "BAR.ARV").at(0).mask == kAllLanes);
}

TEST_CASE("Spills leave no record, and still have addresses") {
  const Listing kernel = Recording("small").kernel("spills");
  std::set<Address> stored;
  for (const Listed& store : executions_of(kernel, "STL")) {
    CHECK(store.sets.at(0).mask == kAllLanes);
    stored.insert(store.sets.at(0).addresses[31]);
  }
  CHECK(stored.size() > 4);
  for (const Listed& load : executions_of(kernel, "LDL")) {
    CHECK(stored.contains(load.sets.at(0).addresses[0]));
  }
}

TEST_CASE("A generic access is listed for each space that it reaches") {
  const Listing kernel = Recording("small").kernel("calls");
  const std::vector<Listed> loads = executions_of(kernel, "LD.E");
  CHECK(kernel.code.instructions[loads.at(0).instruction].space == Space::Shared);
  CHECK(loads.at(0).mask == 0x55555555);
  CHECK(kernel.code.instructions[loads.at(1).instruction].space == Space::Global);
  CHECK(loads.at(1).mask == 0xaaaaaaaa);
  CHECK(kernel.info.warp_instructions > 551 * 95 / 100);
}

TEST_CASE("Hints give constant reads and texture fetches their addresses") {
  const Recording small("small");
  const Listing kernel = small.kernel("hinted");
  CHECK(kernel.info.notes.empty());
  std::vector<Listed> reads = executions_of(kernel, "LDC");
  std::erase_if(reads, [](const Listed& read) { return read.sets.empty(); });
  REQUIRE(reads.size() == 16);
  CHECK(reads[1].sets[0].addresses[7] == 3 * 65536 + (3 + 16) * 4);
  const ListedSet line = executions_of(kernel, "TLD").at(0).sets.at(0);
  CHECK(line == strided_set(kAllLanes, line.addresses[0], 8));
  const ListedSet image = executions_of(kernel, "TEX").at(0).sets.at(0);
  CHECK(image.addresses[0] != line.addresses[0]);
  CHECK(image.addresses[9] - image.addresses[0] == 20);
  const std::vector<Listed> stores = executions_of(kernel, "STG");
  CHECK(std::ranges::count(stores, 0U, &Listed::mask) == std::ssize(stores) - 4);

  CHECK(has_note(small.kernel("unhinted"), Level::Assumption, "(8 instructions: LDC, TLD)"));
}

TEST_CASE("What a trace lacks is noted") {
  const Recording small("small");
  CHECK(has_note(small.kernel("bulk_copy"), Level::Incomplete, "UBLKCP"));
  const Listing polling = small.kernel("polling");
  CHECK(has_note(polling, Level::Warning, "polls"));
  CHECK(executions_of(polling, "LDG").size() == 2);

  small.folder().write("launch-1.events", "");
  CHECK(has_note(small.kernel("copy"), Level::Incomplete, "nothing of 4 warps"));
  CHECK(has_note(small.kernel("copy"), Level::Incomplete, "never saw (6 instructions: LDG, STG)"));
}

TEST_CASE("Without counts, the shortest way is taken and noted") {
  const Recording small("small");
  for (std::uint64_t launch = 1; launch <= 16; ++launch) {
    fs::remove(small.counts_of(launch));
  }
  const Listing loop = small.kernel("silent_loop");
  CHECK(has_note(loop, Level::Assumption, "shortest way"));
  CHECK(executions_of(loop, "LDG").size() == 12);
  CHECK(executions_of(loop, "FFMA").size() <= 12);
  CHECK(small.kernel("copy").info.notes.empty());
  CHECK(small.kernel("spills").info.warp_instructions == 238);
  CHECK(has_note(small.kernel("bulk_copy"), Level::Incomplete, "UBLKCP"));
}

TEST_CASE("Counts that are wrong cost no access, and every walk ends") {
  const Recording small("small");
  const auto right = Recording("small").convert();
  std::mt19937 random(GENERATE(1U, 2U, 3U, 4U, 5U, 6U));
  for (std::uint64_t launch = 1; launch <= 16; ++launch) {
    ExecutionCounts counts = read_counts(small.counts_of(launch));
    for (ExecutionCount& count : counts) {
      count.warps = random() % 4 == 0 ? 0 : random() % 100;
      count.lanes = count.warps * (1 + random() % 32);
      count.enabled_lanes = random() % (count.lanes + 1);
    }
    write_counts(small.counts_of(launch), counts);
  }
  const auto wrong = small.convert();
  for (std::size_t index = 0; index < 16; ++index) {
    CAPTURE(index);
    CHECK((accesses(list_kernel(*wrong, index)) == accesses(list_kernel(*right, index))));
  }
  CHECK(has_note(list_kernel(*wrong, 1), Level::Warning, "a second run counted"));
}

TEST_CASE("The host's calls are kept in order, across processes") {
  using Kind = Event::Kind;
  const auto trace = Recording("child").convert();
  CHECK(trace->provenance().gpu == "NVIDIA H100 80GB HBM3");
  REQUIRE(trace->kernels().size() == 3);
  CHECK(trace->kernels()[2].grid == Dim3{3});
  const auto copy = std::ranges::find(trace->events(), Kind::Copy, &Event::kind);
  REQUIRE(trace->events().end() - copy >= 6);
  CHECK((copy->pinned && copy->bytes == 4096 && copy->stream == 1));
  CHECK(copy[1] == Event{.kind = Kind::Record, .stream = 1, .marker = 1});
  CHECK(copy[2] == Event{.kind = Kind::Wait, .stream = 2, .marker = 1});
  CHECK(copy[3] == Event{.kind = Kind::Launch, .kernel = 1, .stream = 2});
  CHECK(copy[4] == Event{.kind = Kind::SynchronizeStream, .stream = 2});
  CHECK((!copy[5].pinned && copy[5].direction == CopyDirection::DeviceToHost));
}

TEST_CASE("Non-blocking streams and prefetches are kept, and a handle may be used again") {
  using Kind = Event::Kind;
  const ScratchFolder spool;
  spool.write("journal.txt",
              "stream 7:500 1\nprefetch to-host 4096 64 7:500\n"
              "stream 7:500 0\nsynchronize-stream 7:500\nsynchronize-stream 7:1\n");
  const Event prefetch{.kind = Kind::Prefetch,
                       .stream = 1,
                       .direction = CopyDirection::DeviceToHost,
                       .address = 4096,
                       .bytes = 64};
  CHECK(read_journal(spool.path()).events ==
        std::vector<Event>{{.kind = Kind::NonBlocking, .stream = 1},
                           prefetch,
                           {.kind = Kind::SynchronizeStream, .stream = 2},
                           {.kind = Kind::SynchronizeStream}});
}

TEST_CASE("A launch that never finished is left out, with a note") {
  const Recording child("child");
  const std::string journal = child.folder().read("journal.txt");
  child.folder().write("journal.txt", journal.substr(0, journal.find("recorded 3")));
  const auto trace = child.convert();
  CHECK(trace->kernels().size() == 2);
  CHECK(text_of(trace->notes()).starts_with("Launch 3 (copy) is left out"));
}

TEST_CASE("A damaged spool is refused, naming the place") {
  const Recording child("child");
  const ScratchFolder& folder = child.folder();
  const std::string events = folder.read("launch-2.events");
  std::string wanted;
  SECTION("cut-off records") {
    folder.write("launch-2.events", events.substr(0, events.size() - 8));
    wanted = "launch-2.events' is cut off or damaged at byte 336";
  }
  SECTION("records of a larger launch") {
    folder.write("launch-1.events", events);
    folder.write("journal.txt",
                 "launch 1 1 1 0 1:0 1 1 1 64 1 1 0 copy\n"
                 "recorded 1 module-1024-1.cubin 140298923293696\n");
    wanted = "launch-1.events' is cut off or damaged";
  }
  SECTION("a launch too large for its records") {
    folder.write("journal.txt",
                 "launch 1 1 1 0 1:0 2000000000 1 1 64 1 1 0 copy\n"
                 "recorded 1 module-1024-1.cubin 140298923293696\n");
    wanted = "launch-1.events' is far too short for a launch of 4,000,000,000 warps";
  }
  SECTION("a bad journal") {
    folder.write("journal.txt", "process 1\nfree 12x\n");
    wanted = "'12x' is not a number";
  }
  SECTION("bad counts") {
    folder.write("launch-1.counts", "2 64 64\n2 64\n");
    wanted = "expected three counts: '2 64'";
  }
  const std::string error = error_of(child);
  CAPTURE(error);
  CHECK(error.find(wanted) != std::string::npos);
}

}  // namespace gpusim::capture
