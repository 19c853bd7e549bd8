// The commands that take a CUDA program with its main().

#include <sstream>

#include "base/lists.hpp"
#include "base/read_text.hpp"
#include "cli/program_progress.hpp"
#include "frontend/emulate/routes.hpp"
#include "support/workspace.hpp"

namespace gpusim {
namespace {

/// One folder for every test, so that the program is built once.
class Steps : public Workspace {
 public:
  Steps() {
    folder().write("my app.cu", read_text("tests/cli/programs/steps.cu"));
    folder().write("include/factor.h", "#define FACTOR (ONE + 1)\n");
  }

  Outcome gpusim(const std::string& command, const std::string& options) const {
    return run(clang_alone().before + "gpusim " + command + " 'my app.cu' -I include -DONE=1 " +
               options);
  }

  std::vector<int> launches(const std::string& options) const {
    const Outcome outcome = gpusim("run", "--json - " + options);
    INFO(outcome.err);
    const Json result = Json::parse(outcome.out);
    return transformed(result.at("kernels"),
                       [](const Json& kernel) { return kernel.at("number").get<int>(); });
  }
};

const Steps& steps() {
  static const Steps shared;
  return shared;
}

TEST_CASE("run reports on a program whose own output goes to standard error") {
  const Outcome outcome = steps().gpusim("run", "--set sm.count=16");
  CHECK(outcome.status == 0);
  CHECK(outcome.err == "16 on 16 SMs\n");
  CHECK_THAT(outcome.out, contains("Kernel 3: scale_twice") && contains("d_values"));
}

TEST_CASE("trace passes on a program's output, arguments and status") {
  const Outcome outcome = steps().gpusim("trace", "-o app.gtrace --config a100 -- --status 7");
  CHECK(outcome.status == 7);
  CHECK(outcome.out == "16 on 108 SMs\n");
  CHECK(steps().json_of("gpusim run app.gtrace").at("kernels").size() == 4);

  const Outcome piped = steps().gpusim("trace", "-o - | bin/gpusim run - --json -");
  CHECK(Json::parse(piped.out).at("kernels").size() == 4);
}

TEST_CASE("Launches that are not chosen are still executed") {
  CHECK(steps().launches("--launches 3-") == std::vector{3, 4});
  CHECK(steps().launches("--kernel 1,3") == std::vector{1, 3});
  CHECK(steps().launches("--kernel scale") == std::vector{2, 4});
  CHECK(steps().launches("--kernel 'twice|fill'") == std::vector{1, 3});
  CHECK(steps().launches("--nth-of-each 2") == std::vector{4});
  const Outcome none = steps().gpusim("run", "--kernel nothing");
  CHECK(none.status == 2);
  CHECK_THAT(none.err, contains("16 on") && contains("none of the program's 4 launches"));
}

TEST_CASE("A program that fails still has its finished launches reported") {
  const auto [argument, status] =
      GENERATE(table<std::string, int>({{"fault", 2}, {"abort", 134}, {"- 3", 3}}));
  const Outcome outcome = steps().gpusim("run", "--json - -- " + argument);
  CHECK(outcome.status == status);
  CHECK(Json::parse(outcome.out).at("kernels").size() == 4);
}

TEST_CASE("compare runs a program on each side's GPU") {
  const Outcome outcome = steps().gpusim("compare", "--config a100 --kernel fill");
  CHECK(outcome.status == 0);
  CHECK(outcome.err == "16 on 132 SMs\n16 on 108 SMs\n");
  CHECK_THAT(outcome.out, contains("fill"));
}

TEST_CASE("A bad command line is refused before the program runs") {
  const auto [command, options, message] = GENERATE(table<std::string, std::string, std::string>({
      {"run", "input.bin", "arguments go after --"},
      {"run", "--json nowhere/a.json", "nowhere/a.json"},
      {"run", "--dump 1=-", "--dump is for one kernel"},
      {"run", "--grid 1 --block 1 --launches 2", "--launches is for a whole program"},
      {"run", "--grid 1 --block 1 -- 5", "unexpected argument '5'"},
      {"run", "--launches x", "'x'"},
      {"trace", "-o 'my app.cu'", "also an input"},
      {"trace", "-o data.txt -- data.txt", "also an input"},
  }));
  steps().folder().write("data.txt", "1 2 3\n");
  const Outcome outcome = steps().gpusim(command, options);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.out + outcome.err, contains(message) && !contains("SMs"));
}

TEST_CASE("No output replaces a header of the program") {
  CHECK_THAT(steps().gpusim("trace", "-o include/factor.h").err, contains("also an input"));
  CHECK_THAT(steps().folder().read("include/factor.h"), contains("FACTOR"));
}

TEST_CASE("With clang alone, programs have wmma, grid-wide barriers and what CUDA has removed") {
  const std::string path = std::filesystem::absolute("tests/cli/programs/stand_ins.cu");
  const Outcome outcome = gpusim_by(clang_alone(), "trace", path, "-o t.gtrace");
  CHECK(outcome.out == "wmma grid old half");
  CHECK_THAT(outcome.err, contains("what CUDA has removed") && contains("texture references"));
}

void write_linked_sources(const Workspace& project) {
  project.folder().write("main.cu", R"(
    #include <stdio.h>
    extern __device__ int twice(int);
    __global__ void fill(int* values) { values[threadIdx.x] = twice(threadIdx.x); }
    int main() {
      int* values;
      cudaMallocManaged(&values, 128);
      fill<<<1, 32>>>(values);
      cudaThreadSynchronize();
      printf("%d", values[21]);
    })");
  project.folder().write("twice.cu", "__device__ int twice(int x) { return 2 * x; }");
}

TEST_CASE("Device code may call into another file") {
  const Workspace project;
  write_linked_sources(project);
  CHECK(project.run(clang_alone().before + "gpusim trace main.cu twice.cu -o t.gtrace").out ==
        "42");
  if (has_working_nvcc() && has_machine_code_tools()) {
    CHECK(project.run("gpusim trace main.cu twice.cu --compiler nvcc -o t.gtrace").out == "42");
  }
}

TEST_CASE("A program's own Makefile links the runtime") {
  if (!has_working_nvcc() || !has_machine_code_tools()) {
    WARN("Skipped: a program's own build needs nvcc, and linked device code needs nvdisasm");
    return;
  }
  const Workspace project;
  write_linked_sources(project);
  project.folder().write("Makefile", "app:\n\tnvcc -rdc=true main.cu twice.cu -o app -lcudart\n");
  const Outcome outcome = project.run(
      "PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin; NVCC_APPEND_FLAGS=$(gpusim flags) make >&2 && "
      "gpusim trace ./app -o t.gtrace");
  INFO(outcome.err);
  CHECK(outcome.out == "42");
  CHECK_THAT(project.output_of("gpusim run t.gtrace"), contains("values") && contains("main.cu:4"));
  CHECK_THAT(project.refusal_of("gpusim run ./app -DN=1"), contains("already built"));
}

TEST_CASE("A program's progress bar leaves the cursor and the line as they were") {
  using Stage = ProgramProgress::Stage;
  std::ostringstream terminal;
  const cli::ProgramProgressBar::Clock::time_point start;
  cli::ProgramProgressBar bar(&terminal, {}, start);
  bar.update({Stage::Kernel, "scale", 3, 1, 4}, start);
  CHECK(terminal.str().empty());
  bar.update({Stage::Kernel, "scale", 3, 1, 4}, start + std::chrono::seconds(1));
  bar.update({Stage::Host}, start + std::chrono::seconds(1));
  CHECK_THAT(terminal.str(),
             contains(" 25%  launch 3, scale") && !contains("\r") && !contains("\n"));
  CHECK(terminal.str().ends_with("\0338\033[K"));
}

}  // namespace
}  // namespace gpusim
