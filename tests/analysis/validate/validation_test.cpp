#include "gpusim/selection.hpp"
#include "support/catch.hpp"
#include "support/metrics_with.hpp"
#include "support/scratch_folder.hpp"
#include "validate/counter_check.hpp"
#include "validate/judgement.hpp"
#include "validate/pairing.hpp"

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
