// From spools that were recorded on a GPU to traces. The kernels are in programs/cases.cu.
#include "capture/conversion.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <random>
#include <set>
#include <tuple>

#include "base/read_text.hpp"
#include "base/text.hpp"
#include "capture/launch_records.hpp"
#include "gpusim/error.hpp"
#include "recording.hpp"
#include "support/catch.hpp"
#include "support/listing.hpp"
#include "support/scratch_folder.hpp"

namespace gpusim::capture {
namespace {

using Level = Note::Level;

/// The steps of each of a kernel's calls of spin() in which a lane takes part, by warp.
std::vector<std::vector<unsigned>> spins_of(const Listing& kernel, unsigned lane) {
  std::map<WarpId, std::map<std::uint32_t, unsigned>> steps;
  for (const Listed& step : executions_of(kernel, "MUFU.EX2")) {
    steps[step.warp][step.instruction] += step.mask >> lane & 1;
  }
  std::vector<std::vector<unsigned>> result;
  for (const auto& [warp, by_place] : steps) {
    result.emplace_back();
    for (const auto& [place, count] : by_place) {
      if (count > 0) {
        result.back().push_back(count);
      }
    }
  }
  return result;
}

/// Gives each recorded constant and loaded value of a launch a small random value.
std::string with_wrong_values(std::string events, std::mt19937& random) {
  std::vector<record::Word> words(events.size() / sizeof(record::Word));
  std::memcpy(words.data(), events.data(), events.size());
  for (std::size_t at = 0; at < words.size(); at += record::length_of(words[at])) {
    const Record found{&words[at]};
    const std::size_t end = at + record::length_of(words[at]);
    if (found.kind() == record::Kind::Constants) {
      std::generate(&words[at + record::kHeaderWords], words.data() + end,
                    [&] { return random() % 70; });
    } else if (found.value_columns() > 0) {
      words[end - 1] = random() % 70;
    }
  }
  std::memcpy(events.data(), words.data(), events.size());
  return events;
}

/// Every access that has lanes, in a form that does not depend on the way taken between them.
std::multiset<std::tuple<WarpId, std::uint32_t, LaneMask, Address>> accesses(
    const Listing& kernel) {
  std::multiset<std::tuple<WarpId, std::uint32_t, LaneMask, Address>> result;
  for (const Listed& each : kernel.executions) {
    const Space space = kernel.code.instructions[each.instruction].space;
    if (each.mask != 0 && !each.sets.empty() &&
        (space == Space::Global || space == Space::Shared)) {
      result.emplace(each.warp, kernel.code.instructions[each.instruction].pc, each.mask,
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
  const std::string counted = small.folder().read("counts.txt");
  const std::vector<std::string_view> lines = split(trim(counted), '\n');
  REQUIRE(trace->kernels().size() == 21);
  REQUIRE(lines.size() == 21);
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const Listing kernel = list_kernel(*trace, index);
    if (contains_word("polling ticket calls", kernel.info.name)) {
      continue;
    }
    std::vector<std::uint64_t> counts;
    for (const Listed& execution : kernel.executions) {
      const std::size_t place = kernel.code.instructions[execution.instruction].pc / 16;
      counts.resize(std::max(counts.size(), place + 1));
      ++counts[place];
    }
    std::string line = kernel.info.name;
    for (const std::uint64_t count : counts) {
      line += ' ' + std::to_string(count);
    }
    CHECK(line == lines[index]);
    // The tracer of that spool recorded no addresses in other blocks' shared memory.
    CHECK((kernel.info.name == "clustered" || kernel.info.notes.empty()));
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
  CHECK(file == "tests/frontend/capture/programs/cases.cu");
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

TEST_CASE("Each lane leaves a loop that has no record at its own time") {
  const Listing kernel = Recording("small").kernel("collatz");
  const auto branches_of = [&](unsigned value) {
    return std::ranges::count_if(executions_of(kernel, "BRA"), [&](const Listed& branch) {
      return branch.warp == WarpId{0, 0} && (branch.mask >> (value - 1) & 1) != 0;
    });
  };
  // From 2, 3 and 27, it takes 1, 7 and 111 steps to reach 1.
  CHECK(branches_of(3) - branches_of(2) == 6);
  CHECK(branches_of(27) - branches_of(2) == 110);
}

TEST_CASE("Loads of every width and space decide loops") {
  using Spins = std::vector<std::vector<unsigned>>;
  const Listing kernel = Recording("small").kernel("loaded_trips");
  // In lane 1 of the first warp, the vector is (-4, -3, -2, -1).
  CHECK(spins_of(kernel, 1) ==
        Spins{{8, 2, 3, 3, 1, 1}, {7, 3, 2, 2, 2, 1}, {6, 4, 1, 3, 1}, {5, 5, 3, 4, 1}});
}

TEST_CASE("Constants that the host set decide loops, and so does a block's rank in its cluster") {
  using Spins = std::vector<std::vector<unsigned>>;
  const Recording small("small");
  const Listing kernel = small.kernel("constant_trips");
  CHECK(spins_of(kernel, 0) == Spins{{7 + 0 + 20 + 3}});
  std::vector<Address> read;
  for (const Listed& each : kernel.executions) {
    const Instruction& instruction = kernel.code.instructions[each.instruction];
    if (instruction.text.find("c[0x3]") != std::string::npos) {
      read.push_back(each.sets.empty() ? instruction.constant_address.value_or(0)
                                       : each.sets[0].addresses[0]);
    }
  }
  REQUIRE(read.size() == 4);
  CHECK(read[3] - read[0] == 12);
  CHECK(spins_of(small.kernel("clustered"), 0) == Spins{{1}, {12}, {1}, {12}});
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
  const Listing computed = small.kernel("arrive_at");
  CHECK(barrier(computed, "BAR.ARV") == BarrierFields{5, false, 64});
  CHECK(barrier(computed, "BAR.SYNC") == BarrierFields{5, true, 64});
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
  CHECK(has_note(kernel, Level::Assumption, "Unknown values from LD.E"));
  // Two warps skip the slow path of a square root, whose argument is unknown.
  CHECK(kernel.info.warp_instructions == 535);
}

TEST_CASE("Constant reads and texture fetches have their addresses") {
  const Recording small("small");
  const Listing kernel = small.kernel("lookups");
  CHECK(kernel.info.notes.empty());
  std::vector<Listed> reads = executions_of(kernel, "LDC");
  std::erase_if(reads, [](const Listed& read) { return read.sets.empty(); });
  REQUIRE(reads.size() == 16);
  CHECK(reads[1].sets[0].addresses[7] - reads[0].sets[0].addresses[0] == (3 + 16) * 4);
  CHECK(reads[0].sets[0].addresses[0] / 65536 == 3);
  const ListedSet line = executions_of(kernel, "TLD").at(0).sets.at(0);
  const Address in = executions_of(small.kernel("copy"), "LDG").at(0).sets.at(0).addresses[0];
  CHECK(line == strided_set(kAllLanes, in, 8));
  const ListedSet image = executions_of(kernel, "TEX").at(0).sets.at(0);
  CHECK(image.addresses[0] != line.addresses[0]);
  CHECK(image.addresses[9] - image.addresses[0] == 20);

  const Listing edges = small.kernel("edges");
  const Listed fetch = executions_of(edges, "TEX").at(0);
  CHECK(edges.code.instructions[fetch.instruction].bytes == 8);
  CHECK(fetch.mask == kAllLanes);
  CHECK(fetch.sets.at(0).mask == 0xffffff);
  CHECK(fetch.sets[0].addresses[0] == in + 8 * 8);
  CHECK(fetch.sets[0].addresses[9] == in + 6 * 512 + 1 * 8);
}

TEST_CASE("A texture that the driver did not describe has assumed addresses") {
  const Recording small("small");
  small.folder().write("journal.txt",
                       replace_all(small.folder().read("journal.txt"), "texture ", "texture 9"));
  const Listing kernel = small.kernel("lookups");
  CHECK(has_note(kernel, Level::Assumption, "(8 instructions: TEX, TLD)"));
  CHECK(executions_of(kernel, "TEX").at(0).sets.empty());
}

TEST_CASE("Separately compiled functions are part of their kernel, and printf leaves it whole") {
  const Recording linked("linked");
  const Listing kernel = linked.kernel("calls");
  const std::vector<Listed> loads = executions_of(kernel, "LD");
  const Address data = executions_of(kernel, "STG").at(0).sets.at(0).addresses[0];
  std::vector<Address> rows;
  for (const Listed& load : loads) {
    if (kernel.code.instructions[load.instruction].space == Space::Global) {
      rows.push_back(load.sets.at(0).addresses[0] - data);
    }
  }
  CHECK(rows == std::vector<Address>{0, 128, 256});
  CHECK(executions_of(kernel, "RET").size() == 4);
  CHECK(kernel.info.notes.size() == 1);
  CHECK(has_note(kernel, Level::Assumption, "printf"));

  const std::string journal = linked.folder().read("journal.txt");
  linked.folder().write("journal.txt", replace_all(journal, "_Z4loadPKfi", "other"));
  CHECK(has_note(linked.kernel("calls"), Level::Incomplete, "outside its own code"));
}

TEST_CASE("What a trace lacks is noted") {
  const Recording small("small");
  const Listing polling = small.kernel("polling");
  CHECK(has_note(polling, Level::Warning, "polls"));
  CHECK(executions_of(polling, "LDG").size() == 2);

  small.folder().write("launch-1.events", "");
  CHECK(has_note(small.kernel("copy"), Level::Incomplete, "nothing of 4 warps"));
}

TEST_CASE("An unknown value takes the shortest way, and is named") {
  const Recording small("small");
  const Listing ticket = small.kernel("ticket");
  CHECK(has_note(ticket, Level::Assumption, "Unknown values from ATOMG.E.EXCH"));
  CHECK(has_note(ticket, Level::Assumption, "left a choice at a branch 1 time."));
  CHECK(executions_of(ticket, "STG").size() == 1);

  small.replace_in_code("ISETP.", "ISETP.NEW.");
  const Listing loop = small.kernel("silent_loop");
  CHECK(has_note(loop, Level::Warning, ".AND at tests/frontend/capture/programs/cases.cu:"));
  CHECK(executions_of(loop, "LDG").size() == 12);
  CHECK(executions_of(loop, "FFMA").size() <= 12);
  // Here the records leave no choice, so the opcode does not matter.
  CHECK(small.kernel("copy").info.notes.empty());
}

TEST_CASE("Values that are wrong cost no access, and every walk ends") {
  const Recording small("small");
  const auto right = small.convert();
  const Recording changed("small");
  std::mt19937 random(GENERATE(1U, 2U, 3U));
  for (const KernelInfo& kernel : right->kernels()) {
    const std::string name = events_file_name(kernel.number);
    changed.folder().write(name, with_wrong_values(small.folder().read(name), random));
  }
  const auto wrong = changed.convert();
  for (std::size_t index = 0; index < right->kernels().size(); ++index) {
    CAPTURE(index);
    CHECK((accesses(list_kernel(*wrong, index)) == accesses(list_kernel(*right, index))));
  }
  CHECK(has_note(list_kernel(*wrong, 0), Level::Assumption, "The records overruled execution"));
}

TEST_CASE("A spool of the first release opens, with its hints predicated off") {
  const Listing kernel = Recording("hinted").kernel("hinted");
  const std::vector<Listed> stores = executions_of(kernel, "STG");
  CHECK(std::ranges::count(stores, kAllLanes, &Listed::mask) == 4);
  CHECK(std::ranges::count(stores, 0U, &Listed::mask) == std::ssize(stores) - 4);
  CHECK(has_note(kernel, Level::Assumption, "TEX, TLD"));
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

TEST_CASE("A texture's handle means what it did at the launch") {
  const ScratchFolder spool;
  const auto launch = [](int number) {
    return "launch " + std::to_string(number) + " 7 1 0 7:0 1 1 1 32 1 1 0 k\n";
  };
  spool.write("journal.txt", launch(1) + "texture 7 1 linear 4096 4 16 0 0 0 0 0 0\n" +
                                 "texture 8 1 linear 1024 4 16 0 0 0 0 0 0\n" + launch(2) +
                                 "texture 7 1 linear 8192 4 16 0 0 0 0 0 0\n" + launch(3));
  const Journal journal = read_journal(spool.path());
  CHECK(journal.texture_of(journal.launches[0], 1) == nullptr);
  CHECK(journal.texture_of(journal.launches[1], 2) == nullptr);
  CHECK(journal.texture_of(journal.launches[2], 1)->start == 8192);
  // Without normalised coordinates, the default mode of wrapping clamps.
  CHECK(journal.texture_of(journal.launches[1], 1)->address_at(20.5, 0, false) == 4096 + 15 * 4);
}

TEST_CASE("Calls that a trace cannot hold are noted") {
  const Recording child("child");
  child.folder().write("journal.txt",
                       child.folder().read("journal.txt") + "unrecorded cuStreamWaitValue32_v2\n");
  CHECK(text_of(child.convert()->notes()).find("cuStreamWaitValue32_v2") != std::string::npos);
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
  SECTION("an empty cluster") {
    folder.write("journal.txt", "launch 1 1 1 0 1:0 1 1 1 64 1 1 0 copy\ncluster 1 2 0 1\n");
    wanted = "an empty cluster";
  }
  const std::string error = error_of(child);
  CAPTURE(error);
  CHECK(error.find(wanted) != std::string::npos);
}

}  // namespace gpusim::capture
