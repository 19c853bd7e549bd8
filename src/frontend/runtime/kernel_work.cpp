// Checks a launch as CUDA does, and runs it.
#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "base/cores.hpp"
#include "base/kernel_name.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "runtime/clusters.hpp"
#include "runtime/device.hpp"
#include "runtime/device_facts.hpp"
#include "runtime/work.hpp"

namespace gpusim::runtime {
namespace {

using ptx::text_of;

void check_shape(const char* what, const Dim3& size, const Dim3& most, Status error) {
  if (size.x == 0 || size.y == 0 || size.z == 0) {
    throw CudaError(error, fmt::format("asks for an empty {}, {}", what, text_of(size)));
  }
  if (size.x > most.x || size.y > most.y || size.z > most.z) {
    throw CudaError(error, fmt::format("asks for a {} of {}, and the largest is {}", what,
                                       text_of(size), text_of(most)));
  }
}

void check_block(const Function& function, const Dim3& block, const GpuConfig& gpu,
                 Status shape_error) {
  const Word threads = block.volume();
  const auto too_many = [&](Status status, const std::string& limit, Word most) {
    return CudaError(
        status, fmt::format("asks for {} threads in a block, and {} {}", threads, limit, most));
  };
  if (threads > kMostBlockThreads) {
    throw too_many(shape_error, "CUDA allows", kMostBlockThreads);
  }
  check_shape("block", block, kLargestBlock, shape_error);
  const ptx::KernelTraits& traits = function.traits();
  if (traits.most_threads != 0 && threads > traits.most_threads) {
    throw too_many(Status::InvalidValue, "the kernel's launch bounds allow", traits.most_threads);
  }
  if (traits.required_threads && *traits.required_threads != block) {
    throw CudaError(Status::InvalidValue,
                    fmt::format("asks for a block of {}, and the kernel is compiled for {}",
                                text_of(block), text_of(*traits.required_threads)));
  }
  if (blocks_per_sm(function, threads, 0, gpu) == 0) {
    throw too_many(Status::LaunchOutOfResources,
                   fmt::format("at {} registers each and {} of shared memory, an SM has room for",
                               traits.registers, count_of(traits.static_shared_bytes, "byte")),
                   most_threads_by_registers(function, gpu));
  }
}

void check_shared_memory(const Function& function, Word bytes, const GpuConfig& gpu) {
  const Word most = most_dynamic_shared_bytes(function, gpu);
  if (bytes <= most) {
    return;
  }
  const Word ceiling = opt_in_shared_limit(gpu) - function.traits().static_shared_bytes;
  throw CudaError(
      Status::InvalidValue,
      fmt::format("asks for {} of dynamic shared memory, and {}", count_of(bytes, "byte"),
                  bytes > ceiling
                      ? fmt::format("this GPU allows at most {}", with_thousands(ceiling))
                      : fmt::format("more than {} needs cudaFuncSetAttribute with "
                                    "cudaFuncAttributeMaxDynamicSharedMemorySize",
                                    with_thousands(most))));
}

void check_residency(const Function& function, const ptx::Geometry& geometry,
                     const GpuConfig& gpu) {
  const Word most = Word{gpu.sm.count} * blocks_per_sm(function, geometry.block.volume(),
                                                       geometry.dynamic_shared_bytes, gpu);
  if (geometry.grid.volume() > most) {
    throw CudaError(Status::CooperativeLaunchTooLarge,
                    fmt::format("asks for {} blocks at once, and the GPU holds {}",
                                geometry.grid.volume(), most));
  }
}

std::vector<std::vector<std::uint8_t>> read_arguments(Program& program,
                                                      const ptx::KernelTraits& traits,
                                                      const protocol::LaunchRequest& request) {
  std::vector<std::vector<std::uint8_t>> arguments;
  const protocol::Range& packed = request.packed_arguments;
  for (const ptx::KernelTraits::Parameter& parameter : traits.parameters) {
    arguments.emplace_back(parameter.bytes);
    if (packed.address != 0) {
      require(Word{parameter.offset} + parameter.bytes <= packed.bytes);
      program.read(packed.address + parameter.offset, arguments.back());
    }
  }
  if (packed.address == 0 && !arguments.empty()) {
    require(request.arguments != 0);
    program.read_arguments(request.arguments, arguments);
  }
  return arguments;
}

ptx::Pace pace_of(const GpuConfig& gpu) {
  return {.megahertz = static_cast<double>(gpu.sm.clock) / 1e6,
          .taken_branch = gpu.sm.branch_latency,
          .dependent_instruction = gpu.units.integer.latency,
          .control_instruction = gpu.sm.control_stall,
          .guard = gpu.sm.guard_latency};
}

Status status_of(Fault::Kind kind) {
  switch (kind) {
    case Fault::Kind::IllegalAddress:
      return Status::IllegalAddress;
    case Fault::Kind::Misaligned:
      return Status::MisalignedAddress;
    case Fault::Kind::IllegalInstruction:
      return Status::IllegalInstruction;
    case Fault::Kind::Assertion:
      return Status::Assert;
    default:
      return Status::LaunchFailure;
  }
}

/// A mistake fails the launch. What gpusim cannot finish ends the program.
void take_fault(Device& device, const ptx::ThreadError& error, const std::string& kernel,
                const Origin& origin) {
  const std::string place = device.messages.place(origin);
  const std::string text = fmt::format("{} (kernel {}, launch {}{}{})", error.what(), quote(kernel),
                                       device.recorder.launch_number(),
                                       place.empty() ? "" : ", from ", printable(place));
  if (error.kind == Fault::Kind::Hang || error.kind == Fault::Kind::Unsupported) {
    throw InputError(text);
  }
  device.messages.warn(fmt::format("{}. The launch fails with {}, and nothing more runs on the GPU",
                                   text, protocol::words_for(status_of(error.kind)).name));
  device.messages.hold_assertion(error.cuda_text);
  device.errors.set_fault(status_of(error.kind));
}

}  // namespace

KernelWork kernel_work(Call& call, const protocol::LaunchRequest& request) {
  Device& device = call.device;
  Function& function = device.modules.function(request.function);
  const ptx::Geometry geometry = geometry_of(request, function);
  check_shape("grid", geometry.grid, kLargestGrid, request.shape_error);
  check_block(function, geometry.block, device.gpu, request.shape_error);
  check_shared_memory(function, request.shared_bytes, device.gpu);
  check_clusters(function, geometry, device.gpu);
  if (request.cooperative) {
    check_residency(function, geometry, device.gpu);
  }
  KernelWork work{.function = &function,
                  .geometry = geometry,
                  .arguments = read_arguments(call.program, function.traits(), request),
                  .cooperative = request.cooperative,
                  .programmatic = request.programmatic};
  for (std::vector<std::uint8_t>& argument : work.arguments) {
    device.allocations.point_to_mirrors(argument);
  }
  if (request.has_priority) {
    work.priority = device.streams.clamp(request.priority);
  }
  return work;
}

void run_kernel(Device& device, Stream& stream, const KernelWork& work, const Origin& origin) {
  const Function& function = *work.function;
  ptx::LoadedModule& module = function.module->loaded();
  ptx::LoadedKernel& kernel = module.kernel(function.name);
  device.trace_variables(*function.module);

  Recorder& recorder = device.recorder;
  const bool traced =
      recorder.begin_launch(function.name, stream, work.priority.value_or(stream.priority));
  const std::string name = short_kernel_name(function.name);
  std::ostringstream console;
  const ptx::KernelLaunch launch{
      .geometry = work.geometry,
      .arguments = work.arguments,
      .cooperative = work.cooperative,
      .trace = traced ? &recorder.writer() : nullptr,
      .number = recorder.launch_number(),
      .stream = stream.number,
      .programmatic = work.programmatic && stream.ends_in_kernel,
      .console = &console,
      .instruction_limit = device.request.instruction_limit,
      .threads = device.request.threads != 0 ? device.request.threads : available_cores(),
      .sm_count = device.gpu.sm.count,
      .pace = pace_of(device.gpu),
      .forgives_near_reads = true,
      .on_progress = [&](Word blocks_done) {
        device.report_progress({ProgramProgress::Stage::Kernel, name, recorder.launch_number(),
                                blocks_done, work.geometry.grid.volume()});
      }};
  device.allocations.read_mirrors();
  try {
    const ptx::LaunchOutcome outcome = kernel.run(launch);
    recorder.end_launch(stream, traced, outcome.warp_instructions, module.code());
    device.end_progress();
    for (const std::string& warning : outcome.warnings) {
      device.messages.warn(warning);
    }
    device.messages.hold_output(console.str());
  } catch (const ptx::ThreadError& error) {
    device.end_progress();
    device.messages.hold_output(console.str());
    take_fault(device, error, name, origin);
  }
  device.allocations.write_mirrors();
}

}  // namespace gpusim::runtime
