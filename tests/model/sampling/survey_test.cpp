// The survey counts what the model does, and tells launches apart by what decides their time.
#include "survey/survey.hpp"

#include "device/allocations.hpp"
#include "device/gpu.hpp"
#include "model/device/invariants.hpp"
#include "model/device/random_pipeline.hpp"
#include "model/sampling/both_ways.hpp"

using namespace gpusim;
using namespace gpusim::test;

namespace {

void check_counts(const Survey& survey, const LaunchReport& report) {
  std::size_t wrong = 0;
  for (std::size_t index = 0; index < report.counters.instructions.size(); ++index) {
    wrong += std::ranges::count_if(kUntimedInstructionCounts, [&](InstructionCount key) {
      return survey.counters.instructions[index][key] != report.counters.instructions[index][key];
    });
  }
  CHECK(wrong == 0);
  for (const MachineCount key : kUntimedMachineCounts) {
    CAPTURE(key);
    CHECK(survey.counters.machine[key] == report.counters.machine[key]);
  }
  for (std::size_t place = 0; place < survey.allocations.size(); ++place) {
    for (const AllocationCount key :
         {AllocationCount::ReadSectors, AllocationCount::WriteSectors}) {
      CHECK(survey.allocation_counts[place][key] ==
            report.allocations.at(survey.allocations[place])[key]);
    }
  }
}

/// The second survey of a launch finds the classes of the first.
void check_against_model(const Trace& trace, const Config& config) {
  const Allocations allocations = Allocations::of(trace.file().events(), trace.kernel_count());
  const GpuConfig gpu = config.gpu();
  Surveyor surveyor(trace.file(), gpu, allocations.history);
  Gpu machine(gpu, {});
  for (std::size_t kernel = 0; kernel < trace.kernel_count(); ++kernel) {
    const auto on_report = [&](const LaunchReport& report) {
      check_counts(surveyor.survey(kernel), report);
      check_counts(surveyor.survey(kernel), report);
    };
    const std::array alone{Task{Work{.kind = Work::Kind::Kernel, .kernel = kernel}}};
    machine.run(alone,
                {.trace = trace.file(), .allocations = allocations.history, .on_report = on_report},
                [](std::uint64_t) {});
  }
}

std::vector<Survey> surveys_of(const std::string& text) {
  const Trace trace = trace_of(text);
  const GpuConfig gpu = small_gpu().gpu();
  const AllocationHistory none({}, 0);
  Surveyor surveyor(trace.file(), gpu, none);
  std::vector<Survey> surveys;
  for (std::size_t kernel = 0; kernel < trace.kernel_count(); ++kernel) {
    surveys.push_back(surveyor.survey(kernel));
  }
  return surveys;
}

}  // namespace

TEST_CASE("a survey's counts are the model's, for random kernels on random GPUs") {
  for (std::uint32_t seed = 0; seed < seed_count() / 2; ++seed) {
    CAPTURE(seed);
    check_against_model(random_trace(seed), random_config(seed));
    check_against_model(random_pipelines(seed), random_hopper_config(seed));
  }
}

TEST_CASE("a survey's counts are the model's, for captured kernels") {
  for (const char* name : {"matmul_mma", "histogram_shared", "cublas_bf16_skinny",
                           "cluster_exchange", "tma_reduce", "texture_2d"}) {
    CAPTURE(name);
    check_against_model(Trace::open(fmt::format("traces/h100/{}.gtrace", name)),
                        Config::load("h100"));
  }
}

TEST_CASE("launches have one pattern if each instruction's lines are only shifted") {
  const std::vector<Survey> surveys = surveys_of(R"(
kernel k grid 8 block 64
load 0x100000 + 4*gid
store 0x200000 + 4*gid
kernel k grid 8 block 64
load 0x700000 + 4*gid
store 0x200000 + 4*gid
kernel k grid 8 block 64
load 0x100000 + 4*gid
store 0x200000 + 4*gid
kernel k grid 8 block 64
load 0x100000 + 4*thread + 4096*block
store 0x200000 + 4*gid
kernel k grid 8 block 64
load 0x100020 + 4*gid
store 0x200000 + 4*gid
kernel other grid 8 block 64
load 0x100000 + 4*gid
store 0x200000 + 4*gid
)");
  CHECK(surveys[1].pattern == surveys[0].pattern);
  CHECK(surveys[1].placement != surveys[0].placement);
  CHECK(surveys[2].placement == surveys[0].placement);
  for (const std::size_t other : {3, 4, 5}) {
    CHECK(surveys[other].pattern != surveys[0].pattern);
  }
}

TEST_CASE("a survey sees what a launch inherits") {
  const std::string small = "kernel small grid 64 block 256\nload 0x100000 + 4*gid\n";
  const std::vector<Survey> surveys = surveys_of(
      small + small + "kernel large grid 1024 block 256\nload 0x10000000 + 4*gid\n" + small);
  CHECK(surveys[0].demands[Demand::Misses] == 2048);
  CHECK(surveys[1].demands[Demand::Misses] < 0.1 * 2048);
  CHECK(surveys[1].demands[Demand::Footprint] == 2048);
  CHECK(surveys[3].demands[Demand::Misses] == 2048);
}
