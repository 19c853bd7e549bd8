// Spools that are too large to hold unpacked, or in memory.
#include <fmt/core.h>

#include <random>

#include "capture/launch_records.hpp"
#include "recording.hpp"

namespace gpusim::capture {
namespace {

/// Cuts a launch's records into pieces, as the tracer does, and packs every other one.
void cut_into_pieces(const Recording& recording, std::uint64_t launch, std::size_t piece_bytes) {
  const ScratchFolder& folder = recording.folder();
  const std::string name = events_file_name(launch);
  std::string rest = folder.read(name);
  std::uint64_t pieces = 0;
  for (; rest.size() > piece_bytes; rest.erase(0, piece_bytes)) {
    const std::string path =
        folder.write(piece_file_name(name, pieces), rest.substr(0, piece_bytes));
    if (pieces++ % 2 == 0) {
      pack_piece(path);
    }
  }
  folder.write(name, rest);
  folder.write("journal.txt",
               folder.read("journal.txt") + fmt::format("pieces {} {}\n", launch, pieces));
}

}  // namespace

TEST_CASE("Records in pieces give the same trace") {
  const Recording recording(GENERATE("small", "hopper"));
  const std::vector<KernelInfo> kernels = recording.convert()->kernels();
  const std::string whole = recording.folder().read("out.gtrace");
  for (const KernelInfo& kernel : kernels) {
    cut_into_pieces(recording, kernel.number, 1000);
  }
  REQUIRE(recording.folder().read("journal.txt").find("pieces 2 0") == std::string::npos);
  recording.convert();
  CHECK(bool(recording.folder().read("out.gtrace") == whole));
}

TEST_CASE("A piece that is missing or damaged is named") {
  const Recording child("child");
  cut_into_pieces(child, 2, 80);
  const ScratchFolder& folder = child.folder();
  std::string wanted;
  SECTION("missing") {
    std::filesystem::remove(folder.path() / "launch-2.events.3");
    wanted = "launch-2.events.3";
  }
  SECTION("damaged") {
    std::string packed = folder.read("launch-2.events.2.zst");
    packed.back() ^= 1;
    folder.write("launch-2.events.2.zst", packed);
    wanted = "launch-2.events.2.zst: the trace is damaged";
  }
  SECTION("cut off") {
    folder.write("launch-2.events.1", folder.read("launch-2.events.1").substr(0, 77));
    wanted = "launch-2.events' is cut off or damaged at byte";
  }
  CHECK_THROWS_WITH(child.convert(), contains(wanted));
}

TEST_CASE("Each warp gets its records in order, however many batches a launch takes") {
  using record::Word;
  constexpr std::uint32_t kWarpsInBlock = 3;
  constexpr std::uint32_t kPlaces = 7;
  // The larger grid has several warps in each group.
  const std::uint64_t blocks = GENERATE(40U, 50000U);
  std::vector<Word> words;
  std::map<std::uint64_t, std::vector<std::uint64_t>> positions;
  std::mt19937_64 random(1);
  for (Word count = 0; count < 6000; ++count) {
    const Word warp = random() % (blocks * kWarpsInBlock);
    positions[warp].push_back(words.size() + 1);
    const Word kind = Word(record::Kind::Passage) << record::kKindShift;
    words.insert(words.end(), {words.size() % kPlaces | kind | Word{3} << record::kLengthShift,
                               warp / kWarpsInBlock * 32 + warp % kWarpsInBlock, warp + 1});
  }
  const ScratchFolder folder;
  const std::string path = folder.write(
      "events", std::string(reinterpret_cast<const char*>(words.data()), words.size() * 8));
  LaunchRecords records({path}, {{{0, 0, kPlaces}}, blocks, kWarpsInBlock},
                        GENERATE(1000U, 100000U, 10000000U));

  unsigned mistakes = 0;
  for (unsigned walk = 0; walk < 2; ++walk) {
    for (const auto& [warp, wanted] : positions) {
      std::vector<std::uint64_t> found;
      for (const Record& each : records.of_warp(warp)) {
        found.push_back(each.position);
        mistakes += each.mask != warp + 1 || each.place != (each.position - 1) % kPlaces ||
                    each.words[2] != warp + 1;
      }
      mistakes += found != wanted;
    }
  }
  CHECK(mistakes == 0);
  REQUIRE(records.firsts().size() == kPlaces);
  CHECK(records.firsts().front().position == positions.begin()->second.front());
}

TEST_CASE("More launches than are converted at once keep their order, and share their data") {
  constexpr std::uint64_t kLaunches = 1030;
  const Recording child("child");
  const ScratchFolder& folder = child.folder();
  const std::string events = folder.read("launch-2.events");
  std::string journal;
  for (std::uint64_t number = 1; number <= kLaunches; ++number) {
    folder.write(events_file_name(number), events);
    journal += fmt::format(
        "launch {0} 1 1 0 1:0 2 1 1 64 1 1 0 copy\nrecorded {0} module-1024-1.cubin "
        "140298923293696\n",
        number);
  }
  folder.write("journal.txt", journal);
  const auto trace = child.convert();
  REQUIRE(trace->kernel_count() == kLaunches);
  CHECK(std::ranges::is_sorted(trace->kernels(), {}, &KernelInfo::number));
  CHECK(trace->kernel(kLaunches - 1).number == kLaunches);
  CHECK(trace->kernel(0).warp_instructions > 0);
  CHECK(bool(list_kernel(*trace, kLaunches - 1).executions == list_kernel(*trace, 0).executions));
  CHECK(trace->bytes().size() < 100 * kLaunches);
}

}  // namespace gpusim::capture
