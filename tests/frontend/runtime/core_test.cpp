#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <sstream>

#include "base/process.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "harness.hpp"

namespace gpusim {
namespace {

ProgramRequest core(const std::string& compiler, const std::vector<std::string>& cases = {}) {
  return request_for("core.cu", compiler, cases);
}

std::string mistake_at(const std::string& comment) {
  return place_of("mistakes.h", "// " + comment);
}

bool has(const std::string& text, const std::string& part) {
  UNSCOPED_INFO(text << "\nshould have\n" << part);
  return text.find(part) != std::string::npos;
}

TEST_CASE("the core calls do what they do on a GPU") {
  const std::string compiler = GENERATE(from_range(compilers()));
  const Checked checked = require_passing(core(compiler));
  CHECK(checked.run.launches == checked.run.traced_launches);
  CHECK(checked.run.trace->kernels().size() == checked.run.launches);
  CHECK_FALSE(checked.run.kernel_faulted);
  CHECK(checked.warnings.find("never checked") == std::string::npos);
  CHECK(has(checked.notes, "needs cudaFuncSetAttribute"));
  CHECK(has(require_passing(core(compiler, {"reset"})).warnings, " by cudaDeviceReset"));
}

TEST_CASE("a correct program gets no warning") {
  const std::string compiler = GENERATE(from_range(compilers()));
  CHECK(
      require_passing(core(compiler, {"copies", "pitched", "managed", "pools"})).warnings.empty());
}

TEST_CASE("the device is the config's") {
  ProgramRequest request = core("clang", {"device"});
  request.config.set("sm.count", "100");
  CHECK(has(run_checked(request).out, "gpu.multiProcessorCount is 100, not 132"));
}

TEST_CASE("a kernel that waits on a clock takes the time that it asks for") {
  const std::string compiler = GENERATE(from_range(compilers()));
  ProgramRequest request = core(compiler, {"clocks"});
  if (GENERATE(false, true)) {
    request.code = Code::Ptx;
  }
  if (GENERATE(false, true)) {
    request.config.set("sm.clock", "1000MHz");
    request.config.set("sm.branch_latency", "40");
  }
  const Checked checked = require_passing(request);
  const double tolerance = checked.run.code == Code::Sass ? 0.01 : 0.3;
  std::istringstream times(checked.out);
  for (const char* clock : {"clock64", "globaltimer"}) {
    double microseconds = 0;
    times >> microseconds;
    CAPTURE(compiler, clock);
    CHECK(microseconds == Approx(1000).epsilon(tolerance));
  }
  const auto says = [&](std::size_t launch, const std::string& part) {
    return std::ranges::any_of(checked.run.trace->kernels()[launch].notes, [&](const Note& note) {
      return note.text.find(part) != std::string::npos;
    });
  };
  CHECK(says(0, "leaves out waits for memory"));
  CHECK_FALSE(says(0, "__nanosleep"));
  CHECK(says(1, "__nanosleep"));
}

TEST_CASE("a kernel's fault is reported, and is the program's sticky error") {
  const std::string compiler = GENERATE(from_range(compilers()));
  const Checked sticky = require_passing(core(compiler, {"sticky"}));
  CHECK(sticky.run.kernel_faulted);
  CHECK(sticky.run.launches == 0);
  CHECK(has(sticky.warnings, place_of("core.cu", "+= amount") + ": thread (0, 0, 0)"));
  require_passing(core(compiler, {"misaligned"}));
  CHECK(has(require_passing(core(compiler, {"assertion"})).err,
            "block: [0,0,0], thread: [0,0,0] Assertion `value > 0` failed.\n"));
}

TEST_CASE("a read just outside a buffer warns and gives zero, and one far outside faults") {
  const std::string compiler = GENERATE(from_range(compilers()));
  const std::string warnings = require_passing(core(compiler, {"stray_reads"})).warnings;
  CHECK(has(warnings, mistake_at("stray read") + ": thread (0, 0, 0) of block (0, 0, 0) reads 4 "
                                                 "bytes at offset 8 of 'd_pair'"));
  CHECK(has(warnings, "It gets zero here"));
  CHECK(has(warnings, "at offset 4194304 of 'd_pair'"));
}

TEST_CASE("a kernel's output comes when the host waits for it") {
  const std::string compiler = GENERATE(from_range(compilers()));
  ProgramRequest request = core(compiler, {"printing"});
  const std::string expected = "host 1\nhost 2\nkernel 3\nhost 4\npassed\n";
  CHECK(run_checked(request).out == expected);
  request.output_to_standard_error = true;
  CHECK(run_checked(request).err == expected);

  const Checked late = run_checked(core(compiler, {"unawaited_printing"}));
  CHECK(late.out == "passed\nkernel 1\n");
  CHECK(has(late.warnings, "call cudaDeviceSynchronize()"));
}

TEST_CASE("mistakes on the host name their line and their buffer, once") {
  const std::string compiler = GENERATE(from_range(compilers()));
  const std::string warnings = require_passing(core(compiler, {"host_mistakes"})).warnings;
  const std::string freed = "'d_values', which was freed at " + mistake_at("first free");
  CHECK(has(warnings, mistake_at("long copy") +
                          ": cudaMemcpy writes 64 bytes at offset 0 of 'd_values', which has 32."));
  CHECK(has(warnings, mistake_at("wrong direction") +
                          ": cudaMemcpy is given cudaMemcpyHostToDevice, but its destination is "
                          "host memory and its source is 'd_values' on the device"));
  CHECK(has(warnings, mistake_at("late copy") + ": cudaMemcpy reads " + freed));
  CHECK(has(warnings, mistake_at("second free") + ": cudaFree is a double free of " + freed));
  CHECK(has(warnings, "device variable 'weights' (use cudaMemcpyToSymbol"));
  CHECK(has(warnings, mistake_at("harmless direction") + ": cudaMemcpy is given"));
  CHECK(std::ranges::count(warnings, '\n') == 6);

  const std::string unchecked = require_passing(core(compiler, {"unchecked_launch"})).warnings;
  CHECK(has(unchecked, mistake_at("unchecked launch") + ": the launch of 'add' failed"));
  CHECK(has(unchecked, "never checked: it asks for 2048 threads in a block"));
}

TEST_CASE("a program that cannot go on keeps its output and its finished launches") {
  const std::string compiler = GENERATE(from_range(compilers()));
  const auto ended = [&](const std::string& name) {
    ProgramRequest request = core(compiler, {name});
    request.instruction_limit = 10'000;
    Checked checked = run_checked(request);
    REQUIRE(checked.run.trace);
    CHECK(checked.run.trace->kernels().size() == 1);
    return checked;
  };

  const Checked crash = ended("device_pointer_on_host");
  CHECK(crash.run.exit_status == 128 + SIGSEGV);
  CHECK(crash.out == "before the crash\n");
  CHECK(has(crash.run.failure, mistake_at("dereference") + ": the program crashed"));
  CHECK(has(crash.run.failure, "offset 8 of 'd_values', which is device memory"));

  const Checked closed = ended("closed_library");
  CHECK(closed.run.stopped);
  CHECK(closed.out == "before the call\n");
  CHECK(
      has(closed.run.failure, mistake_at("closed library") + ": the program calls 'cublasCreate'"));
  CHECK(has(closed.run.failure, "gpusim capture"));

  const Checked endless = ended("endless_kernel");
  CHECK(endless.run.stopped);
  CHECK(has(endless.run.failure, "kernel 'spin', launch 2"));

  const Checked interrupted = ended("interrupted_on_host");
  CHECK(interrupted.run.interrupted);
  CHECK(interrupted.run.signal == SIGTERM);
  CHECK(has(interrupted.run.failure, "interrupted at mistakes.h:"));

  const Checked exited = ended("exit_status");
  CHECK(exited.run.exit_status == 42);
  CHECK(exited.run.failure.empty());
}

TEST_CASE("an interruption ends a kernel") {
  ProgramRequest request = core("clang", {"long_kernel"});
  request.on_progress = [](const ProgramProgress& progress) {
    if (progress.kernel == "count_up") {
      raise(SIGTERM);
    }
  };
  const ProgramRun run = run_checked(request).run;
  CHECK(run.interrupted);
  CHECK(run.exit_status == 128 + SIGTERM);
  CHECK(run.launches == 1);
  CHECK(run.trace->kernels().size() == 1);
}

TEST_CASE("a linked program runs under gpusim, and says so if started without it") {
  ProgramRequest request = core("clang", {"own_path"});
  const std::string out = require_passing(request).out;
  CHECK(out.starts_with("./core\n"));
  const std::string path(split(out, '\n').at(1));
  const ToolOutput alone = run_tool({path});
  CHECK_FALSE(alone.succeeded);
  CHECK(has(alone.text, "gpusim run " + path));

  request = {.executable = path, .arguments = {"launches"}};
  CHECK(require_passing(request).run.launches == 4);
  request.executable = "/bin/true";
  CHECK(has(run_checked(request).warnings, "made no call to gpusim's runtime"));
  request.executable = "absent";
  CHECK_THROWS_AS(run_checked(request), InputError);
}

TEST_CASE("Thrust and CUB run, here in per-thread default streams") {
  if (compilers().back() == "nvcc") {
    ProgramRequest request = request_for("libraries.cu", "nvcc");
    request.compile.flags = {"--default-stream=per-thread"};
    const Checked checked = require_passing(request);
    CHECK(checked.warnings.empty());
    CHECK(has(checked.events(), "allocate 4000 managed name=\"sums\"\n"));
    CHECK(checked.run.trace->kernels().back().stream == 1);
  }
}

TEST_CASE("the trace has what a capture would record") {
  const std::string compiler = GENERATE(from_range(compilers()));
  CHECK(require_passing(core(compiler, {"pipeline"})).events() ==
        "allocate 4 name=\"shared_total\"\n"
        "allocate 128 name=\"d_data\"\n"
        "nonblocking stream=1\n"
        "copy h2d 128\n"
        "synchronize stream=0\n"
        "kernel add number=1\n"
        "record event=1\n"
        "await event=1 stream=1\n"
        "priority -1 stream=1\n"
        "kernel bounded number=2 stream=1\n"
        "kernel add number=3 stream=1\n"
        "copy d2h 128 stream=1 pinned\n"
        "synchronize stream=1\n"
        "free\n"
        "synchronize\n");
}

TEST_CASE("launches that are not chosen are executed, and left out of the trace") {
  const auto traced = [](const auto& choose) {
    ProgramRequest request = core("clang", {"pipeline"});
    choose(request);
    const ProgramRun run = require_passing(request).run;
    CHECK(run.launches == 3);
    std::string numbers;
    for (const KernelInfo& kernel : run.trace ? run.trace->kernels() : std::vector<KernelInfo>{}) {
      numbers += std::to_string(kernel.number);
    }
    return numbers;
  };
  CHECK(traced([](ProgramRequest& request) { request.kernels = {"^add"}; }) == "13");
  CHECK(traced([](ProgramRequest& request) { request.launches = {"2-"}; }) == "23");
  CHECK(traced([](ProgramRequest& request) { request.nth_of_each = 2; }) == "3");
  CHECK(traced([](ProgramRequest& request) { request.profiler_range = true; }) == "2");
  CHECK(traced([](ProgramRequest& request) { request.kernels = {"absent"}; }).empty());
  CHECK_THROWS_AS(traced([](ProgramRequest& request) { request.launches = {"0"}; }), InputError);
}

}  // namespace
}  // namespace gpusim
