// A trace that is simulated while it is written gives the times that the whole trace does.
#include "device/live_simulation.hpp"

#include <map>

#include "gpusim/error.hpp"
#include "model/device/invariants.hpp"
#include "support/configs.hpp"
#include "support/kernel_builder.hpp"
#include "support/random_cases.hpp"

using namespace gpusim;
using namespace gpusim::test;

namespace {

/// Writes a trace, and asks for times as a program does.
class TimedProgram {
 public:
  explicit TimedProgram(Config config, SimulationOptions options = {.threads = 1})
      : config_(std::move(config)), options_(std::move(options)) {}

  TraceWriter& trace() { return trace_; }

  void launch(KernelScript kernel, std::uint64_t stream = 0) {
    kernel.info.stream = stream;
    add_kernel(trace_, kernel);
  }

  std::uint64_t record(std::uint64_t stream = 0) {
    trace_.add_event({.kind = Event::Kind::Record, .stream = stream, .marker = next_marker_});
    return next_marker_++;
  }

  double wait_for(std::uint64_t marker) {
    trace_.add_event({.kind = Event::Kind::SynchronizeMarker, .marker = marker});
    trace_.so_far();
    return answers_[marker] = live_.microseconds_at(marker);
  }

  /// Ends the program, and checks every answer against the finished trace.
  ProgramResult check_answers() {
    trace_.add_event({.kind = Event::Kind::SynchronizeDevice});
    const double end = wait_for(record());
    const std::shared_ptr<const TraceFile> whole = trace_.finish();
    SimulationOptions quiet = options_;
    quiet.on_progress = {};
    LiveSimulation all_known(whole, config_, quiet);
    for (const auto& [marker, time] : answers_) {
      CHECK(time == Approx(all_known.microseconds_at(marker)).epsilon(1e-12));
    }
    ProgramResult result = simulate(Trace(whole), config_, quiet, nullptr);
    // The last kernel's end may wait its turn at the front end.
    CHECK(end >= result.time_us - 1e-9);
    CHECK(end <= result.time_us + 2);
    return result;
  }

 private:
  Config config_;
  SimulationOptions options_;
  TraceWriter trace_;
  LiveSimulation live_{trace_.so_far(), config_, options_};
  std::uint64_t next_marker_ = 100;
  std::map<std::uint64_t, double> answers_;
};

Config small_gpu() {
  return h100_with({{"sm.count", "4"}});
}

double end_of(const ProgramStep& step) {
  return step.start_us + step.time_us;
}

}  // namespace

TEST_CASE("a marker's time is the end of the step before it, and caches last between questions") {
  const Caches caches = GENERATE(Caches::Carried, Caches::Cold);
  TimedProgram program(small_gpu(), {.caches = caches, .threads = 1});
  CHECK(program.wait_for(program.record()) == 0);
  program.trace().add_event({.kind = Event::Kind::Copy, .address = 1ULL << 40, .bytes = 4096});
  std::vector<double> ends{program.wait_for(program.record())};
  for (int round = 0; round < 3; ++round) {
    program.launch(vector_add(64 << 10));
    ends.push_back(program.wait_for(program.record()));
  }
  const ProgramResult whole = program.check_answers();
  REQUIRE(whole.steps.size() == ends.size());
  for (std::size_t step = 0; step < ends.size(); ++step) {
    CHECK(ends[step] == Approx(end_of(whole.steps[step])).epsilon(1e-12));
  }
  const double saved = whole.steps[1].time_us - whole.steps[3].time_us;
  CHECK((saved > 0.1) == (caches == Caches::Carried));
}

TEST_CASE("another stream's work goes on across a question") {
  TimedProgram program(small_gpu());
  program.trace().add_event({.kind = Event::Kind::Copy,
                             .stream = 1,
                             .address = 1ULL << 40,
                             .bytes = 4 << 20,
                             .pinned = true});
  const std::uint64_t copied = program.record(1);
  double last = 0;
  for (int round = 0; round < 4; ++round) {
    program.launch(vector_add(16 << 10), 2);
    last = program.wait_for(program.record(2));
  }
  CHECK(last < program.wait_for(copied) / 2);
  CHECK(last == Approx(end_of(program.check_answers().steps.back())).epsilon(1e-12));
}

TEST_CASE("managed pages stay on the GPU between questions") {
  TimedProgram program(small_gpu());
  program.trace().add_event(
      {.kind = Event::Kind::Allocate, .address = 0, .bytes = 1ULL << 50, .managed = true});
  program.launch(vector_add(16 << 10));
  const double first = program.wait_for(program.record());
  program.launch(vector_add(16 << 10));
  CHECK(program.wait_for(program.record()) - first < first / 5);
  CHECK(program.check_answers().migration_time_us > 0);
}

TEST_CASE("each instruction is simulated once, however many questions there are") {
  Progress last;
  TimedProgram program(small_gpu(),
                       {.threads = 1, .on_progress = [&](const Progress& now) { last = now; }});
  for (int round = 0; round < 200; ++round) {
    program.launch(vector_add(1 << 10));
    program.wait_for(program.record());
  }
  CHECK(last.instructions_done <= last.instructions_total);
  CHECK(last.instructions_done > last.instructions_total / 2);
  program.check_answers();
}

TEST_CASE("a kernel that cannot fit is refused at the next question") {
  TimedProgram program(small_gpu());
  program.wait_for(program.record());
  KernelScript kernel = vector_add(1 << 10);
  kernel.info.shared_bytes = 1 << 20;
  program.launch(kernel);
  CHECK_THROWS_AS(program.wait_for(program.record()), InputError);
}

TEST_CASE("random programs of streams, graphs and copies are timed as their whole traces are") {
  const std::uint32_t seed = GENERATE(range(0U, seed_count() / 8));
  CAPTURE(seed);
  TimedProgram program(random_config(seed), {.threads = 1 + seed % 2});
  for (std::uint32_t part = 0; part < 3; ++part) {
    // These keep kernels from being programmatic dependents of those before a question.
    for (std::uint64_t stream = 0; stream < 4; ++stream) {
      program.trace().add_event({.kind = Event::Kind::Memset, .stream = stream, .bytes = 64});
    }
    add_random_program(3 * seed + part, program.trace());
    program.wait_for(program.record((seed + part) % 4));
  }
  program.check_answers();
}
