// explain, compare and sensitivity, as a program that links the library calls them.
#include "gpusim/compare.hpp"
#include "gpusim/error.hpp"
#include "gpusim/explain.hpp"
#include "gpusim/sensitivity.hpp"
#include "support/catch.hpp"
#include "support/run_gpusim.hpp"

using namespace gpusim;

namespace {

struct Traces : ScratchFolder {
  Config config = Config::load("h100");
  Trace conflicted = with_stride("conflicted.txt", 128);
  Trace padded = with_stride("padded.txt", 132);

  Trace with_stride(const std::string& name, unsigned stride) const {
    return Trace::open(write(name,
                             "kernel setup\ncompute\nkernel turn block 512\nsource \"tile.cu\"\n"
                             "load shared 0 repeat 40 line 7 stride " +
                                 std::to_string(stride)));
  }
  std::string printed_by(const std::string& command) const {
    return run_in(*this, "gpusim " + command).out;
  }
};

}  // namespace

TEST_CASE_METHOD(Traces,
                 "explain_code gives the cost, advice that works, and the command's outputs") {
  const std::string code = "float tile[32][32]; tile[threadIdx.x][5]";
  const Explanation column = explain_code({.code = code}, config);
  CHECK(column.unit == "wavefront");
  CHECK(column.cost.taken == 32);
  CHECK(column.cost.ideal == 1);
  CHECK(column.access.addresses[1] == 128 + 20);
  CHECK(explain_code(column.advice.at(0).question, config).cost.taken == 1);

  const std::string command = "explain shared '" + code + "'";
  CHECK(explanation_as_text(column) == printed_by(command));
  CHECK(explanation_as_json(column, config) == printed_by(command + " --json -"));
  CHECK(explanation_as_svg(column) == printed_by(command + " --svg -"));
  CHECK(explanation_as_html(column) == printed_by(command + " --html -"));
}

TEST_CASE_METHOD(Traces, "explain_code takes each lane's index, and sizes the grid by itself") {
  const Explanation gather = explain_code({.space = "global",
                                           .code = "double* a; a[i + 100 * blockIdx.x + gridDim.x]",
                                           .block_index = {3, 0, 0},
                                           .lane_indices = {{0, 0}, {1, 1}, {5, 4}, {9, 1000}}},
                                          config);
  CHECK(gather.access.mask == 0x223);
  CHECK(gather.access.addresses[5] == 8 * (4 + 300 + 4));
  CHECK(gather.cost.taken == 3);
  CHECK(gather.lines == 2);
}

TEST_CASE_METHOD(Traces, "explain_trace finds the wasteful line, and what fixing it saves") {
  const TraceExplanation result = explain_trace(conflicted, config);
  CHECK(result.kernel.name == "turn");
  CHECK(result.kernels_chosen == 2);
  const TracedAccess& access = result.accesses.at(0);
  CHECK(access.source == "tile.cu:7");
  CHECK(access.site.requests == 16 * 40);
  CHECK(access.site.cost().taken == 16 * 40 * 32);
  CHECK(2 * access.cycles_if_fixed.value() < result.cycles.value());
  CHECK(explanation_as_text(result) == printed_by("explain conflicted.txt"));
  CHECK(explanation_as_json(result, config) == printed_by("explain conflicted.txt --json -"));
  CHECK(explanation_as_svg(result) == printed_by("explain conflicted.txt --svg -"));
  CHECK(explanation_as_html(result) == printed_by("explain conflicted.txt --html -"));
  CHECK(!explain_trace(conflicted, config, {.line = "7", .simulates = false}).cycles);
}

TEST_CASE_METHOD(Traces, "compare_runs gives the speed-up, its cause, and the command's outputs") {
  const Scenario a{
      .trace = conflicted, .config = config, .kernels = {"turn"}, .name = "conflicted.txt"};
  Scenario b{.trace = padded, .config = config, .kernels = {"2"}, .name = "padded.txt"};
  Progress progress;
  const RunComparison comparison =
      compare_runs(a, b, {.on_progress = [&](const Progress& now) { progress = now; }});
  CHECK(progress.instructions_total == 2 * conflicted.kernels()[1].warp_instructions);
  const SimulationOptions second{.kernels = std::vector<std::size_t>{1}};
  CHECK(comparison.speedup == simulate(conflicted, config, second)[0].metrics["time_us"] /
                                  simulate(padded, config, second)[0].metrics["time_us"]);
  REQUIRE(comparison.kernels.size() == 1);
  const SitePair& load = comparison.kernels[0].sites.at(0);
  CHECK(load.a.value().wavefronts.taken == 16 * 40 * 32);
  CHECK(load.b.value().wavefronts.taken == 16 * 40);

  const std::string command = "compare conflicted.txt padded.txt -k turn";
  CHECK(comparison_as_text(comparison) == printed_by(command));
  CHECK(comparison_as_json(comparison) == printed_by(command + " --json -"));
  b.caches = Caches::Cold;
  CHECK_THAT(comparison_as_text(compare_runs(a, b)), contains("carried in A, but cold in B"));
}

TEST_CASE_METHOD(Traces, "rank_resources ranks the trials, and gives the command's outputs") {
  const Sensitivity ranking =
      rank_resources({.trace = conflicted, .config = config, .name = "conflicted.txt"},
                     {.resources = {"fp64", "shared_banks"}});
  REQUIRE(ranking.trials.size() == 3);
  CHECK(ranking.trials[0].change == ResourceTrial::Change::Ideal);
  CHECK(ranking.trials[0].speedup > ranking.trials[1].speedup);
  CHECK(ranking.trials[1].speedup > 1.3);
  CHECK(ranking.trials[1].assignments == std::vector<std::string>{"shared.banks=64"});
  CHECK(ranking.trials[2].reason == "no kernel needs it");

  const std::string command = "sensitivity conflicted.txt --only fp64,shared_banks";
  CHECK(sensitivity_as_text(ranking, {}, true) == printed_by(command));
  CHECK(sensitivity_as_json(ranking) == printed_by(command + " --json -"));
}

TEST_CASE_METHOD(Traces, "bad input is an InputError") {
  const auto error_of = [](const auto& call) -> std::string {
    try {
      call();
    } catch (const InputError& error) {
      return error.what();
    }
    return "";
  };
  const auto of_code = [&](const AccessQuestion& question) {
    return error_of([&] { explain_code(question, config); });
  };
  CHECK(of_code({.space = "shraed", .code = "0"}) == "'shraed' is not a memory space");
  CHECK(of_code({.kind = "", .code = "0"}) == "'' is not a kind of access");
  CHECK(of_code({.space = "texture", .kind = "store", .code = "0"}) ==
        "texture memory takes no store");
  CHECK(of_code({.code = "i", .lane_indices = {{32, 0}}}) == "a warp has no lane 32");
  CHECK_THAT(of_code({.code = "0", .block = {0}}), contains("no warp 0"));
  CHECK_THAT(error_of([&] { explain_trace(padded, config, {.pc = "0", .line = "7"}); }),
             contains("not both"));
  CHECK_THAT(error_of([&] {
               compare_runs({padded, config}, {padded, config, {"gemm"}});
             }),
             contains("side B: no kernel has 'gemm'"));
  CHECK_THAT(error_of([&] {
               rank_resources({padded, config}, {.resources = {"l2_sise"}});
             }),
             contains("did you mean 'l2_size'"));
}
