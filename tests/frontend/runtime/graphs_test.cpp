#include <algorithm>

#include "gpusim/simulate.hpp"
#include "harness.hpp"

namespace gpusim {
namespace {

Checked passing_graphs(const std::vector<std::string>& cases) {
  return require_passing(request_for("graphs.cu", "clang", cases));
}

std::vector<ProgramStep> graph_kernels(const Checked& checked) {
  std::vector<ProgramStep> steps =
      simulate(checked.run.trace.value(), Config::load("h100"), {.threads = 1}, nullptr).steps;
  std::erase_if(steps, [](const ProgramStep& step) {
    return step.activity != Activity::Kernel || step.graph == 0;
  });
  return steps;
}

bool follows(const ProgramStep& later, const ProgramStep& earlier) {
  return later.start_us >= earlier.start_us + earlier.time_us - 1e-6;
}

TEST_CASE("graphs do what they do on a GPU", "[graphs]") {
  const std::string compiler = GENERATE(from_range(compilers()));
  const std::string warnings = require_passing(request_for("graphs.cu", compiler)).warnings;
  INFO(warnings);
  CHECK(warnings.empty());
}

TEST_CASE("a graph's edges order its nodes in the trace, and nothing else does", "[graphs]") {
  const std::vector<ProgramStep> forked = graph_kernels(passing_graphs({"fork_and_join"}));
  REQUIRE(forked.size() == 8);
  CHECK((follows(forked[1], forked[0]) && follows(forked[2], forked[0])));
  CHECK_FALSE((follows(forked[1], forked[2]) || follows(forked[2], forked[1])));
  CHECK((follows(forked[3], forked[1]) && follows(forked[3], forked[2])));
  CHECK(forked[4].graph == 2);

  const std::vector<ProgramStep> nested =
      graph_kernels(passing_graphs({"clones_and_children_are_copies"}));
  REQUIRE(nested.size() == 6);
  CHECK((follows(nested[1], nested[0]) && follows(nested[2], nested[0])));
  CHECK_FALSE(follows(nested[2], nested[1]));
  CHECK((follows(nested[3], nested[1]) && follows(nested[3], nested[2])));
}

TEST_CASE("a graph keeps its kernels' priorities and programmatic edges", "[graphs]") {
  const std::vector<ProgramStep> steps = graph_kernels(passing_graphs({"launch_attributes"}));
  REQUIRE(steps.size() == 4);
  CHECK((!steps[0].programmatic && steps[1].programmatic));
  CHECK(steps[1].priority == 0);
  CHECK(steps[3].priority == -2);
}

TEST_CASE("a program's timer reads the whole trace's time, and that of its two events",
          "[graphs]") {
  const Checked checked = passing_graphs({"timed_rounds"});
  const ProgramResult whole =
      simulate(checked.run.trace.value(), Config::load("h100"), {.threads = 1}, nullptr);
  CHECK(whole.migration_time_us > 0);
  CHECK(std::stod(checked.out) == Approx(whole.time_us + 1.3).margin(0.001));
}

TEST_CASE("a mistake with a graph gets CUDA's error and a reason", "[graphs]") {
  const std::string warnings =
      passing_graphs({"calls_that_spoil_a_capture", "events_that_spoil_a_capture", "bad_graphs"})
          .warnings;
  CHECK_THAT(warnings, contains(place_of("graph_capture_cases.h", "FAILS(cudaMalloc(") +
                                ": cudaMalloc is not allowed while a stream is being captured"));
  CHECK_THAT(warnings, contains("cudaMemcpy uses the default stream while another is being"));
  CHECK_THAT(warnings, contains("never waited for an event at that stream's end"));
  CHECK_THAT(warnings, contains("edges form a cycle"));
  CHECK_THAT(warnings, contains("cudaGraphLaunch would allocate 'own' again"));
}

TEST_CASE("a fault in a graph keeps the nodes before it", "[graphs]") {
  const Checked checked = passing_graphs({"fault_in_a_graph"});
  CHECK(checked.run.kernel_faulted);
  CHECK(graph_kernels(checked).size() == 1);
}

TEST_CASE("a graph is printed in Graphviz's language", "[graphs]") {
  const std::string out = passing_graphs({"print_as_dot"}).out;
  CHECK(out.starts_with("digraph"));
  CHECK_THAT(out,
             contains(R"dot("1: KERNEL\nscale_and_add\ngrid (1, 1, 1), block (64, 1, 1)")dot"));
  CHECK(std::ranges::count(out, '>') == 1);
}

TEST_CASE("the driver API does what it does on a GPU", "[driver]") {
  const std::string compiler = GENERATE(from_range(compilers()));
  const Checked checked = require_passing(request_for("driver.cu", compiler));
  CHECK(checked.run.trace.value().kernels().size() == 10);
  require_passing(request_for("driver.cu", compiler, {"beside_the_runtime"}));

  const std::string warnings =
      require_passing(request_for("driver.cu", compiler, {"driver_mistakes"})).warnings;
  CHECK_THAT(warnings, contains("cuDeviceGetCount is called before cuInit"));
  CHECK_THAT(warnings, contains("cuMemcpyDtoH reads 4 bytes at offset 254"));
}

}  // namespace
}  // namespace gpusim
