#include "base/read_text.hpp"
#include "base/text.hpp"
#include "gpusim/selection.hpp"
#include "support/catch.hpp"
#include "support/metrics_with.hpp"
#include "support/scratch_folder.hpp"
#include "validate/counter_check.hpp"
#include "validate/judgement.hpp"
#include "validate/pairing.hpp"
#include "validate/polling.hpp"

namespace gpusim {
namespace {

using Pairs = std::vector<std::optional<std::size_t>>;
using Places = std::vector<std::size_t>;
using Values = std::map<std::string_view, double>;
using enum Tolerances::Kind;

KernelInfo traced(const std::string& name, std::uint64_t number, std::uint32_t blocks = 1) {
  return {.name = name, .number = number, .grid = {blocks}};
}

MeasuredKernel measured(const std::string& name, int id, std::uint32_t blocks = 1) {
  return {.id = std::to_string(id), .name = name, .grid = {Dim3{blocks}}};
}

KernelValidation compared(const std::string& label, const Values& simulated, const Values& counters,
                          SuiteGroup group = SuiteGroup::Tuning, bool timing_dependent = false) {
  MeasuredKernel kernel;
  for (const auto& [key, value] : counters) {
    kernel.metrics[key] = {value, 0.5};
  }
  return {.label = label,
          .group = group,
          .checks =
              check_counters(metrics_with(kernel_metrics(), simulated), kernel, timing_dependent)};
}

Validation judged(std::vector<KernelValidation> kernels,
                  const Tolerances& tolerances = Tolerances::defaults()) {
  Validation validation{Config::load("h100"), Caches::Cold, tolerances, std::move(kernels)};
  judge(validation);
  return validation;
}

TEST_CASE("Instructions are not judged on a kernel that spins at mbarriers") {
  const auto passes = [](double waits) {
    return judged({compared("k", {{"instructions", 100}, {"mbarrier.waits", waits}},
                            {{"instructions", 300}})})
        .failures.empty();
  };
  CHECK(passes(1));
  CHECK_FALSE(passes(0));
}

TEST_CASE("Only strong global loads can poll") {
  const auto ran = [](const std::string& text, const std::string& space, double sectors) {
    return InstructionResult{
        .text = text,
        .space = space,
        .metrics = metrics_with(instruction_metrics(), {{"sectors_per_request", sectors}})};
  };
  std::vector code = {ran("LDG.E R0, [R2.64]", "global", 32),
                      ran("STG.E.STRONG.GPU [R2.64], R0", "global", 32),
                      ran("LD.E.STRONG.SYS R0, [R2.64]", "local", 32)};
  CHECK(widest_strong_load(code) == 0);
  code.push_back(ran("@P0 LDG.E.STRONG.GPU R0, [R2.64]", "global", 3.5));
  code.push_back(ran("LDG.E.STRONG.SYS", "global", 1));
  CHECK(widest_strong_load(code) == 4);
}

TEST_CASE("Polling excuses only the loads that it accounts for") {
  // The measured run made 5,000 instructions, and 150 requests for 450 sectors.
  const auto passes = [](double instructions, double requests, double sectors, double widest) {
    const auto counts = [](double executed, double loads, double loaded) {
      return Values{{"instructions", executed},
                    {"global.load.requests", loads},
                    {"global.load.sectors", loaded}};
    };
    KernelValidation kernel =
        compared("k", counts(instructions, requests, sectors), counts(5000, 150, 450));
    allow_for_polling(kernel.checks, widest);
    return judged({kernel}).failures.empty();
  };
  SECTION("either run may poll more") {
    CHECK(passes(4990, 100, 400, 1));
    CHECK(passes(5010, 160, 460, 1));
    CHECK(passes(4990, 100, 250, 4));
  }
  SECTION("one sector too many or too few is a fault in coalescing") {
    CHECK_FALSE(passes(4990, 100, 401, 1));
    CHECK_FALSE(passes(4990, 100, 399, 1));
    CHECK_FALSE(passes(4990, 100, 249, 4));
    CHECK_FALSE(passes(4990, 150, 449, 4));
  }
  SECTION("it takes a strong load") {
    CHECK_FALSE(passes(4990, 100, 400, 0));
  }
  SECTION("the same instructions must make the same requests") {
    CHECK_FALSE(passes(5000, 100, 400, 1));
  }
  SECTION("instructions are still judged") {
    CHECK_FALSE(passes(4900, 100, 400, 1));
  }
}

TEST_CASE("A captured kernel that polls passes, until its counters show another coalescing") {
  const std::filesystem::path trace = "traces/h100/cudnn_convolution_1x1.gtrace";
  const Config h100 = Config::load("h100");
  const Validation polled = validate(find_suite({trace}, h100), h100);
  const auto about_counts = [](const std::string& failure) {
    return failure.find("cycles") == std::string::npos;
  };
  CHECK(std::ranges::none_of(polled.failures, about_counts));
  REQUIRE(polled.warnings.size() == 1);
  CHECK_THAT(polled.warnings[0], contains("seems to poll"));

  const ScratchFolder folder;
  std::string counters = gpusim::read_text(trace.parent_path() / "cudnn_convolution_1x1.h100.csv");
  counters.replace(counters.find("\"131117\""), 8, "\"262234\"");
  folder.write("doubled.csv", counters);
  const Suite doubled = find_suite({trace}, h100, {.against = folder.path() / "doubled.csv"});
  CHECK_THAT(join(validate(doubled, h100).failures, "\n"), contains("global.load.sectors is"));
}

TEST_CASE("Falling short of the hardware's wavefronts fails, and names the better counters") {
  const auto validated = [](double simulated) {
    const MeasuredKernel kernel{.metrics = {{"shared.load.wavefronts", {100}}},
                                .upper_bounds = {"shared.load.wavefronts"}};
    const Metrics metrics = metrics_with(kernel_metrics(), {{"shared.load.wavefronts", simulated}});
    return judged({{.checks = check_counters(metrics, kernel, false)}});
  };
  CHECK(validated(90).failures.size() == 1);
  CHECK_THAT(validated(90).warnings.at(0), contains("smsp__sass_l1tex"));
  CHECK(validated(96).warnings.empty());
  CHECK(validated(110).warnings.empty());
}

TEST_CASE("Kernels are chosen by number or by name") {
  const std::vector kernels = {traced("_Z7reduce1Pf", 1), traced("reduce10", 2), traced("scan", 5)};
  CHECK(select_kernels(kernels, {}) == Places{0, 1, 2});
  CHECK(select_kernels(kernels, {"5,1"}) == Places{0, 2});
  CHECK(select_kernels(kernels, {"2-"}) == Places{1, 2});
  CHECK(select_kernels(kernels, {"reduce1"}) == Places{0});
  CHECK(select_kernels(kernels, {"Reduce", "#2"}) == Places{0, 1});
  CHECK_THROWS_WITH(select_kernels(kernels, {"1,3-4"}), contains("no kernel has the number '3-4'"));
  CHECK_THROWS_WITH(select_kernels(kernels, {"5-2"}), contains("'5-2' is no launch number"));
  CHECK_THROWS_WITH(select_kernels(kernels, {"scna"}), contains("did you mean 'scan'"));
}

TEST_CASE("Launches pair by name, shape and occurrence, in any order") {
  CHECK(pair_kernels({traced("_Z1fPi", 1), traced("g", 2, 8), traced("_Z1fPi", 3), traced("g", 4)},
                     {measured("g", 0), measured("f(int *)", 1), measured("f(int *)", 2),
                      measured("g", 3, 9)}) == Pairs{1, std::nullopt, 2, 0});
  CHECK(pair_kernels({traced("void f<1>()", 1), traced("void f<true>()", 2)},
                     {measured("void f<(bool)1>()", 0), measured("void f<1>()", 1)}) ==
        Pairs{1, 0});
  CHECK(pair_kernels({traced("long_name", 1)}, {measured("long_n...", 0)}) == Pairs{0});
  CHECK(pair_kernels({traced("long_name", 1)}, {measured("long_n", 0)}) == Pairs{std::nullopt});
}

TEST_CASE("A late launch pairs with the same launch of a whole profile") {
  CHECK(pair_kernels({traced("f", 3)}, {measured("f", 0), measured("f", 1), measured("f", 2)}) ==
        Pairs{2});
}

TEST_CASE("Errors are in percent of the measured value, and in points for rates") {
  const KernelValidation kernel =
      compared("a", {{"cycles", 90}, {"l2.read.hit_rate", 55}, {"dram.read.bytes", 6e6}},
               {{"cycles", 100},
                {"l2.read.sectors", 8},
                {"l2.read.hit_sectors", 4},
                {"dram.read.bytes", 5e6},
                {"dram.write.bytes", 3e6},
                {"local.load.sectors", 0}});
  std::map<std::string_view, CounterCheck> by_key;
  for (const CounterCheck& check : kernel.checks) {
    by_key[check.metric.key] = check;
  }
  CHECK(by_key.at("cycles").error == -10);
  CHECK(by_key.at("l2.read.hit_rate").error == 5);
  CHECK(by_key.at("dram.bytes").error == -25);
  CHECK(by_key.at("dram.read.bytes").judged);
  CHECK(!by_key.at("dram.write.bytes").judged);
  CHECK(!by_key.at("local.load.sectors").judged);
  CHECK(!by_key.contains("instructions"));
}

TEST_CASE("Each group has its own mean and worst error") {
  const Validation validation = judged({
      compared("a", {{"cycles", 110}}, {{"cycles", 100}}),
      compared("b", {{"cycles", 80}}, {{"cycles", 100}}),
      compared("c", {{"cycles", 125}}, {{"cycles", 100}}, SuiteGroup::HeldOut),
  });
  REQUIRE(validation.groups.size() == 2);
  CHECK(validation.groups[0].metrics.at(0).mean_error == 15);
  CHECK(validation.groups[0].metrics.at(0).worst_error == 20);
  CHECK(validation.groups[0].metrics.at(0).worst_kernel == "b");
  REQUIRE(validation.failures.size() == 1);
  CHECK_THAT(validation.failures[0],
             contains("held-out kernels: the mean error of cycles is 25.0%"));
}

TEST_CASE("One sector in a million fails, unless the kernel's work depends on timing") {
  const Values simulated = {{"global.load.sectors", 1000001}, {"cycles", 105}};
  const Values counters = {{"global.load.sectors", 1000000}, {"cycles", 100}};
  CHECK(judged({compared("a", simulated, counters)}).failures.size() == 1);

  const KernelValidation racing = compared("a", simulated, counters, SuiteGroup::Tuning, true);
  Tolerances tolerances = Tolerances::defaults();
  tolerances.set(Worst, "cycles", "5%");
  CHECK(judged({racing}, tolerances).failures.empty());
  tolerances.set(Worst, "cycles", "4.9");
  CHECK(judged({racing}, tolerances).failures.size() == 1);
  tolerances.set(Worst, "*", "none");
  CHECK(judged({compared("a", simulated, counters)}, tolerances).failures.empty());
  CHECK_THROWS_WITH(tolerances.set(Mean, "cycle", "1"), contains("did you mean 'cycles'"));
  CHECK_THROWS_WITH(tolerances.set(Mean, "cycles", "-1"), contains("cannot be '-1'"));
}

TEST_CASE("A folder's suite file sorts its traces and sets tolerances") {
  const ScratchFolder folder;
  for (const char* name : {"a.gtrace", "a.h100.csv", "b.gtrace", "b.h100.csv", "c.gtrace"}) {
    folder.write(name, "");
  }
  folder.write(
      "suite.toml",
      "held_out = ['b']\ntiming_dependent = ['a']\n[mean_tolerance]\nl2.read.hit_rate = 5");
  const Config h100 = Config::load("h100");
  const Suite all = find_suite({folder.path()}, h100, {});
  REQUIRE(all.cases.size() == 2);
  CHECK(all.cases[0].timing_dependent);
  CHECK(all.cases[1].group == SuiteGroup::HeldOut);
  CHECK(all.cases[1].counters == folder.path() / "b.h100.csv");
  CHECK(all.without_counters.size() == 1);
  CHECK(all.tolerances.limit(Mean, "l2.read.hit_rate") == 5);

  const Suite tuning = find_suite({folder.path()}, h100, {.group = SuiteGroup::Tuning});
  REQUIRE(tuning.cases.size() == 1);
  CHECK(tuning.cases[0].name == "a");
  CHECK_THROWS_WITH(find_suite({folder.path()}, Config::load("h200"), {}), contains("a.h200.csv"));
  CHECK_THROWS_WITH(find_suite({folder.path()}, h100, {.against = "x.csv"}), contains("one trace"));
}

}  // namespace
}  // namespace gpusim
