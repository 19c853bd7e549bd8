#include "gpusim/advice.hpp"

#include <nlohmann/json.hpp>

#include "gpusim/explain.hpp"
#include "support/catch.hpp"
#include "support/run_gpusim.hpp"
#include "support/screens.hpp"

using namespace gpusim;

namespace {

Trace written(const std::string& text) {
  const ScratchFolder folder;
  return Trace::open(folder.write("trace.txt", text));
}

const Config& h100() {
  static const Config config = Config::load("h100");
  return config;
}

double cycles_of(const std::string& text) {
  return simulate(written(text), h100()).back().metrics["cycles"];
}

/// The first advice on `naive` is what makes it `mended`, and `mended` is not told so again.
void check_pair(const std::string& naive, const std::string& mended, Cause cause,
                const std::string& words) {
  const RunAdvice advice = advise(written(naive), h100());
  REQUIRE(!advice.remedies.empty());
  const Remedy& first = advice.remedies.front();
  INFO(advice_as_text(advice));
  CHECK(name_of(first.cause) == name_of(cause));
  CHECK(first.change.find(words) != std::string::npos);
  CHECK(static_cast<double>(first.cycles) == cycles_of(naive));
  const double real = cycles_of(naive) - cycles_of(mended);
  CHECK(std::abs(static_cast<double>(first.cycles_saved) - real) < 0.1 * real);
  for (const Remedy& remedy : advise(written(mended), h100()).remedies) {
    CHECK(name_of(remedy.cause) != name_of(cause));
  }
}

const char* const kConflicts = "kernel tile grid 132 block 256\nload shared 128*lane repeat 32\n";
const char* const kStrided = "kernel rows grid 1056 block 256\nload 0x10000000 + 64*gid\n";

}  // namespace

TEST_CASE("Bank conflicts are mended by padding") {
  check_pair(kConflicts, "kernel tile grid 132 block 256\nload shared 132*lane repeat 32\n",
             Cause::BankConflicts, "from 128 to 132 bytes");
}

TEST_CASE(
    "explain gives advice's saving, whichever unrolled copy of the access it is asked about") {
  const Trace trace = Trace::open("traces/h100/transpose_tiled.gtrace");
  const Caches caches = GENERATE(Caches::Carried, Caches::Cold);
  const Remedy remedy = advise(trace, h100(), {.caches = caches}).remedies.at(0);
  const TraceExplanation one = explain_trace(trace, h100(), {.pc = "0x270", .caches = caches});
  CHECK(one.cycles == remedy.cycles);
  CHECK(one.accesses.at(0).cycles_if_fixed == remedy.cycles - remedy.cycles_saved);

  const double padded =
      simulate(Trace::open("traces/h100/transpose_padded.gtrace"), h100(), {.caches = caches})
          .at(0)
          .metrics["cycles"];
  CHECK(static_cast<double>(one.accesses[0].cycles_if_fixed.value()) ==
        Approx(padded).epsilon(0.03));
}

TEST_CASE("explain mends every access of a kind that advice leaves alone") {
  const std::string head = "kernel k grid 132 block 256\n";
  const std::string divergent = "load constant 4*lane repeat 16\n";
  const std::string uniform = "load constant 0 repeat 16\n";
  const TraceExplanation result =
      explain_trace(written(head + divergent + divergent), h100(), {.line = "2"});
  CHECK(static_cast<double>(result.accesses.at(0).cycles_if_fixed.value()) ==
        cycles_of(head + uniform + uniform));
}

TEST_CASE("explain does not credit a line with what mending another saves") {
  const Trace trace = written(
      "kernel k grid 132 block 256\nload 0x10000004+4*gid\nload 0x20000000+128*gid+8MiB*i repeat "
      "4\n");
  const auto saving_on = [&trace](const std::string& line) {
    return explain_trace(trace, h100(), {.line = line}).accesses.at(0).explanation.value().saving;
  };
  CHECK_THAT(saving_on("2"), Catch::Matchers::Matches(
                                 R"(.*fix saves .*\(4.%\).*alone saves (nothing|.*\([01]%\))\.)"));
  CHECK_THAT(saving_on("3"), Catch::Matchers::Matches(R"(.*alone saves .*\(4.%\)\.)"));
}

TEST_CASE("explain mends a copy's source and its destination apart") {
  const Trace trace = written(
      "kernel k grid 132 block 256\ncp.async 0x60000000+256*gid to 128*lane bytes 16\ncommit\nwait "
      "0\n");
  for (const TracedAccess& access : explain_trace(trace, h100(), {.line = "2"}).accesses) {
    CHECK_THAT(access.explanation.value().saving,
               contains("Every " + access.site.space + " access"));
  }
}

TEST_CASE("A copy that reads sectors again is blamed on the banks of its destination") {
  const std::string screen = unwrapped(
      run_in(ScratchFolder(),
             "gpusim run " + std::filesystem::absolute("traces/h100/matmul_mma.gtrace").string())
          .out);
  CHECK_THAT(screen, contains("by bank conflicts. Worst: LDGSTS") &&
                         contains("at its destination") && !contains("scattered or misaligned"));
}

TEST_CASE("An atomic in a shipped trace has the line that called it") {
  for (const std::string name : {"dot_atomic", "histogram_global"}) {
    const Remedy remedy = advise(Trace::open("traces/h100/" + name + ".gtrace"), h100(), {},
                                 {.source_folders = {"."}})
                              .remedies.at(0);
    CHECK_THAT(remedy.source_text, contains("atomicAdd("));
    CHECK(!remedy.line_is_nearest);
  }
}

TEST_CASE("An array of structures becomes a structure of arrays") {
  check_pair(kStrided, "kernel rows grid 1056 block 256\nload 0x10000000 + 4*gid\n",
             Cause::UncoalescedAccess, "structure of arrays");
}

TEST_CASE("A transposed array keeps the reuse between neighbouring rows") {
  const auto stencil = [](const std::string& along, const std::string& across) {
    return "kernel blur grid 1024 block 256\nrepeat 3 as row\n  load 0x10000000 + " + along +
           "*(gid%512) + " + across + "*(gid/512 + row)\nend\n";
  };
  check_pair(stencil("4096", "4"), stencil("4", "2048"), Cause::UncoalescedAccess, "swap");
}

TEST_CASE("Spills are removed") {
  const std::string head = "kernel sums grid 264 block 256\nrepeat 32\ncompute 2\n";
  check_pair(head + "load local 0\nstore local 4\nend\n", head + "end\n", Cause::Spills,
             "34 registers instead of 32");
}

TEST_CASE("Each limit on occupancy has its own change") {
  const std::string body = "\nload 0x10000000 + 4*gid\ncompute dependent\n";
  check_pair("kernel k grid 4224 block 128 shared 100KiB" + body,
             "kernel k grid 4224 block 128" + body, Cause::LowOccupancy, "Allocate only");
  check_pair("kernel k grid 16384 block 32" + body, "kernel k grid 2048 block 256" + body,
             Cause::LowOccupancy, "2,048 blocks of 256 threads");
  const RunAdvice advice =
      advise(written("kernel k grid 2112 block 256 registers 160" + body), h100());
  CHECK(advice.remedies.at(0).change.find("from 160 to 128, with __launch_bounds__(256, 2)") !=
        std::string::npos);
}

TEST_CASE("A grid of 8 blocks is too small for 132 SMs") {
  const auto sum = [](int blocks) {
    return "kernel sum grid " + std::to_string(blocks) + " block 256\nrepeat " +
           std::to_string(1056 / blocks) + "\nload 0x10000000 + 4*gid + 1024*" +
           std::to_string(blocks) + "*i\ncompute\nend\n";
  };
  check_pair(sum(8), sum(1056), Cause::SmallGrid, "1,056 blocks");
  CHECK(advise(written(sum(8)), h100())
            .remedies.at(0)
            .finding.starts_with("A grid of 8 blocks is too small for 132 SMs"));
}

TEST_CASE("A chase of pointers is not shared between blocks") {
  const auto loop = [](const std::string& address) {
    return written("kernel walk block 32\nrepeat 64\nload 0x10000000 + 4096*i dst R2 src " +
                   address + "\ncompute dst R6 src R2\nend\n");
  };
  CHECK(advise(loop("R4"), h100()).remedies.size() == 1);
  CHECK(advise(loop("R6"), h100()).remedies.empty());
}

TEST_CASE("Nor is a loop that steps a table in shared memory") {
  const RunAdvice advice = advise(Trace::open("traces/h100/edit_distance.gtrace"), h100());
  CHECK(advice_as_text(advice).find("iterations") == std::string::npos);
}

TEST_CASE("A running sum is shared between blocks only if it is not stored along the way") {
  const auto loop = [](const std::string& stored) {
    return written(
        "kernel scan block 32\nrepeat 64\ncompute int dst R4 src R4\n"
        "load 0x10000000 + 4096*i dst R2 src R4\ncompute dst R6 src R6,R2\n"
        "store 0x20000000 + 4096*i src R4," +
        stored + "\nend\n");
  };
  CHECK(advise(loop("R2"), h100()).remedies.size() == 1);
  CHECK(advise(loop("R6"), h100()).remedies.empty());
}

TEST_CASE("A loop that reads what it stored earlier is not shared between blocks") {
  const auto loop = [](const std::string& target) {
    return written("kernel sweep block 32\nrepeat 64\nload 0x10000000 + 4096*i\ncompute\nstore " +
                   target + " + 4096*i\nend\n");
  };
  CHECK(advise(loop("0x10000000"), h100()).remedies.size() == 1);
  CHECK(advise(loop("0x10001000"), h100()).remedies.empty());
}

TEST_CASE("A tail wave is evened out by smaller blocks") {
  check_pair("kernel k grid 140 block 1024\ncompute 200 special\n",
             "kernel k grid 1120 block 128\ncompute 200 special\n", Cause::TailWave,
             "1,120 blocks of 128 threads");
}

TEST_CASE("Atomics on one address take turns") {
  const std::string head = "kernel sum grid 132 block 256\n";
  check_pair(head + "reduce 0x1000 + 0*gid\n", head + "warp 0\nreduce 0x1000 + 0*gid lanes 0\n",
             Cause::ContendedAtomics, "Reduce within the block");
  check_pair(head + "reduce shared 0*lane repeat 32\n", head + "reduce shared 4*lane repeat 32\n",
             Cause::ContendedAtomics, "Reduce across the warp");
}

TEST_CASE("A good kernel gets no advice, and costs no simulation") {
  const RunAdvice advice = advise(
      written("kernel copy grid 4224 block 256\nload 0x10000000\nstore 0x20000000\n"), h100());
  CHECK(advice.kernels_examined == 1);
  CHECK(advice.causes_simulated == 0);
  CHECK(advice_as_text(advice).empty());
}

TEST_CASE("Waste that costs no time is simulated, and dropped") {
  const RunAdvice advice =
      advise(written("kernel k grid 132 block 1024\nrepeat 16\nload shared 8*lane\n"
                     "compute 8 special independent\nend\n"),
             h100());
  CHECK(advice.causes_simulated == 1);
  CHECK(advice.remedies.empty());
}

TEST_CASE("Remedies are ranked by what all the launches of a name would save") {
  const auto first_of = [](const std::string& text) {
    return advise(written(text), h100()).remedies.at(0);
  };
  const std::string mild = "kernel mild grid 132 block 256\nload shared 64*lane repeat 32\n";
  CHECK(first_of(mild + kConflicts).kernel.name == "tile");
  const Remedy repeated = first_of(mild + mild + mild + mild + kConflicts);
  CHECK(repeated.kernel.name == "mild");
  CHECK(repeated.launches == 4);
}

TEST_CASE("A mended kernel finds what earlier steps left in the L2") {
  const std::string fill = "kernel fill grid 4224 block 256\nstore 0x10000000 bytes 16\n";
  const auto saving = [&](Caches caches) {
    const RunAdvice advice = advise(written(fill + kStrided), h100(), {.caches = caches});
    return static_cast<double>(advice.remedies.at(0).cycles_saved);
  };
  const double real =
      cycles_of(fill + kStrided) -
      cycles_of(fill + "kernel rows grid 1056 block 256\nload 0x10000000 + 4*gid\n");
  CHECK(std::abs(saving(Caches::Carried) - real) < 0.1 * real);
  CHECK(saving(Caches::Cold) > 1.3 * real);
}

TEST_CASE("Advice does not depend on the threads, and its callback can stop it") {
  const Trace trace = written(std::string(kConflicts) + kStrided);
  const RunAdvice advice = advise(trace, h100(), {.threads = 1});
  CHECK(advice.remedies.size() == 2);
  CHECK(advice_as_json(advise(trace, h100(), {.threads = 3})) == advice_as_json(advice));

  const auto stop = [](const Progress&) { throw std::range_error("stop"); };
  CHECK_THROWS_AS(advise(trace, h100(), {.threads = 3}, {.on_progress = stop}), std::range_error);
}

TEST_CASE("A conflict at cp.async's destination is not blamed on its source") {
  const RunAdvice advice = advise(Trace::open("traces/h100/matmul_mma.gtrace"), h100());
  REQUIRE(advice.remedies.size() == 2);
  CHECK(advice.remedies[1].cause == Cause::BankConflicts);
  CHECK(advice.remedies[1].finding.find("at its destination") != std::string::npos);
}

TEST_CASE(
    "An access that an older trace places in a CUDA header is given the user's nearest line") {
  const Remedy remedy =
      advise(written("kernel k grid 132 block 256\nsource a.cu\n"
                     "source /usr/local/cuda/include/device_atomic_functions.hpp\ncompute line 7\n"
                     "load shared 128*lane repeat 32 file 1 line 107\n"),
             h100())
          .remedies.at(0);
  CHECK(remedy.source_file == "a.cu");
  CHECK(remedy.source_line == 7);
  CHECK(remedy.line_is_nearest);
}

TEST_CASE("The command advises a reader, and a script only if it asks") {
  const ScratchFolder folder;
  folder.write("trace.txt", kConflicts);
  const auto out = [&](const std::string& options) {
    return run_in(folder, "gpusim run trace.txt " + options).out;
  };
  const auto advises = [&](const std::string& options) {
    return out(options).find("Pad each row of") != std::string::npos;
  };
  CHECK(advises(""));
  CHECK(advises("--html -"));
  CHECK(advises("--sample"));
  CHECK(!advises("--advice off"));
  CHECK(!advises("--csv rows.csv"));
  CHECK(!nlohmann::json::parse(out("--json -")).contains("advice"));
  CHECK(nlohmann::json::parse(out("--json - --advice on"))["advice"] ==
        nlohmann::json::parse(advice_as_json(advise(written(kConflicts), h100()))));
  CHECK(run_in(folder, "gpusim run trace.txt --advice some").status == 2);
}
