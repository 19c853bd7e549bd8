// gpusim's stand-in for the CUDA runtime is two processes. The program is linked with client/,
// which only forwards calls. This one, the server, holds the device's memory, executes the kernels
// and writes the trace, so a crash of the program loses no launch that has finished.
//
//   program, call     carry a call here, and reach back into the program
//   *_calls           the handlers, one file for each area of the API
//   device            the state that they share: allocations, modules, streams and errors
//   work, recorder    execute what a stream is given, and add it to the trace
#include "gpusim/trace_program.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>

#include "base/elapsed.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "runtime/areas.hpp"
#include "runtime/client_files.hpp"
#include "runtime/device.hpp"
#include "runtime/ending.hpp"
#include "toolchain/build.hpp"

namespace gpusim::runtime {
namespace {

using SteadyClock = std::chrono::steady_clock;

toolchain::BuiltProgram executable_for(const ProgramRequest& request) {
  if (request.executable) {
    return {.executable = *request.executable, .inputs = {*request.executable}};
  }
  if (request.sources.empty()) {
    throw InputError("no program is given, as in 'gpusim run app.cu'");
  }
  if (request.sources.size() == 1 && toolchain::is_executable(request.sources.front())) {
    return {.executable = request.sources.front(), .inputs = request.sources};
  }
  if (request.on_progress) {
    request.on_progress({.stage = ProgramProgress::Stage::Building});
  }
  return toolchain::build_program(request.sources, request.compile, client_files(), request.log);
}

/// A program that gpusim has built does not see its path in the cache, which it might print.
ChildProcess::Start start_of(const toolchain::BuiltProgram& built, const ProgramRequest& request) {
  const std::filesystem::path& path = built.executable;
  ChildProcess::Start start{
      .executable = path,
      .words = {built.compiler.empty() ? path : "." / path.filename()},
      .output = request.output_to_standard_error ? STDERR_FILENO : STDOUT_FILENO};
  start.words.insert(start.words.end(), request.arguments.begin(), request.arguments.end());
  return start;
}

Status serve(const Api& api, Call& call, std::string_view operation) {
  Device& device = call.device;
  try {
    const Api::Handler& handler = api.find(operation);
    const Status fault = device.errors.reported_fault();
    require(fault == Status::Success || handler.after_fault == Api::AfterFault::Works, fault);
    handler.serve(call);
    return Status::Success;
  } catch (const CudaError& error) {
    device.end_progress();
    device.messages.warn_of_call(call.origin, error.what(), error.status);
    if (error.status != Status::NotReady && call.origin.is_runtime_call()) {
      device.errors.set_last(call.thread, error.status);
    }
    return error.status;
  }
}

/// Returns why gpusim stopped the program, if it did.
std::string serve_until_end(Device& device) {
  const Api api = whole_api();
  Program& program = device.program;
  try {
    try {
      for (;;) {
        const protocol::ClientMessage message = program.next_call();
        Call call(device, program, message);
        const Status status = serve(
            api, call, {message.operation, strnlen(message.operation, sizeof message.operation)});
        device.end_progress();
        program.answer(status, call.results());
      }
    } catch (const InputError& error) {
      device.end_progress();
      device.messages.deliver_output();
      program.stop();
      return error.what();
    }
  } catch (const ProgramEnded&) {
    device.end_progress();
    return "";
  }
}

void report_loose_ends(Device& device, bool ran_to_end) {
  const bool lost_output =
      device.messages.holds_output() && ran_to_end && device.errors.fault() == Status::Success;
  device.messages.deliver_output();
  if (lost_output) {
    device.messages.warn(
        "the program ended without waiting for a kernel that prints. On a GPU that output would be "
        "lost; call cudaDeviceSynchronize() before the end");
  }
  device.errors.warn_of_unchecked_launches();
}

}  // namespace
}  // namespace gpusim::runtime

namespace gpusim {

ProgramRun trace_program(const ProgramRequest& request) {
  using namespace runtime;
  request.config.check();
  Recorder recorder(request);
  const SteadyClock::time_point building = SteadyClock::now();
  const toolchain::BuiltProgram built = executable_for(request);
  const double build_seconds = seconds_since(building);
  if (request.on_progress) {
    request.on_progress({.stage = ProgramProgress::Stage::Host});
  }

  const SteadyClock::time_point running = SteadyClock::now();
  Program program(start_of(built, request));
  Device device(request, program, recorder, built.executable);
  const std::string refusal = serve_until_end(device);
  const ExitStatus status = program.finish();
  const int interruption = program.interruption();
  report_loose_ends(device, refusal.empty() && interruption == 0 && status.signal == 0);

  ProgramRun run = recorder.finish(
      built.compiler.empty() ? "gpusim trace" : "gpusim trace with " + built.compiler,
      built.inputs);
  run.kernel_faulted = device.errors.fault() != Status::Success;
  run.interrupted = interruption != 0;
  run.stopped = !refusal.empty() && !run.interrupted;
  if (run.stopped) {
    run.failure = refusal;
  } else {
    run.signal = run.interrupted ? interruption : status.signal;
    run.exit_status = run.interrupted ? kStatusAfterSignal + interruption : status.code;
    run.failure = run.signal == 0 ? "" : describe_signal(device, run.signal, run.interrupted);
  }
  if (!program.has_called() && built.compiler.empty()) {
    request.log.warning(fmt::format(
        "{} made no call to gpusim's runtime. Was it linked with that in place of CUDA's?",
        quote(built.executable.string())));
  }
  run.build_seconds = build_seconds;
  run.run_seconds = seconds_since(running);
  return run;
}

}  // namespace gpusim
