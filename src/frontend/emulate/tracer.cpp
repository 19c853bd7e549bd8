// The stages of tracing a launch on the CPU, each in a folder:
//
//   launch/   compiles the source to PTX, sets the arguments, and writes the trace
//   link/     turns the PTX into a Program
//   execute/  runs the Program, 32 lanes at a time
//   lower/    chooses the machine instructions that the trace lists for each basic block
#include "gpusim/emulate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <list>

#include "base/file.hpp"
#include "base/output_file.hpp"
#include "base/read_text.hpp"
#include "base/text.hpp"
#include "emulate/execute/grid.hpp"
#include "emulate/launch/compiler.hpp"
#include "emulate/launch/dumps.hpp"
#include "emulate/launch/inputs.hpp"
#include "emulate/launch/recorder.hpp"
#include "gpusim/error.hpp"

namespace gpusim::ptx {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Word kLargestSource = Word{256} << 20;

// CUDA's limits.
constexpr Word kMostThreads = 1024;
constexpr Dim3 kLargestBlock{1024, 1024, 64};
constexpr Dim3 kLargestGrid{2147483647, 65535, 65535};
constexpr Word kMostRegisters = 255;
constexpr Word kRegistersPerSm = 65536;
constexpr Word kRegisterGranule = 8;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

bool is_ptx(const std::filesystem::path& path) {
  return to_lower(path.extension().string()) == ".ptx";
}

void check_size(const char* what, const Dim3& size, const Dim3& most) {
  if (size.volume() == 0 || size.x > most.x || size.y > most.y || size.z > most.z) {
    throw InputError(fmt::format("a {} is from 1,1,1 to {},{},{}, not '{},{},{}'", what, most.x,
                                 most.y, most.z, size.x, size.y, size.z));
  }
}

void check_threads(const Dim3& block, Word most, const char* whose_limit) {
  if (most != 0 && block.volume() > most) {
    throw InputError(fmt::format("a block of '{},{},{}' has {} threads, but {} {}", block.x,
                                 block.y, block.z, block.volume(), whose_limit, most));
  }
}

std::unique_ptr<Module> load_module(const TraceRequest& request, Compiler& compiler) {
  const std::filesystem::path& source = request.source;
  if (const File file = File::open(source); !file.seekable() || file.size() > kLargestSource) {
    throw InputError(fmt::format("{} must be a regular file of at most {} MiB",
                                 quote(source.string()), kLargestSource >> 20));
  }
  if (is_ptx(source)) {
    return std::make_unique<Module>(read_text(source), source.string());
  }
  const std::string name = fmt::format("the PTX of {}", source.string());
  auto module = std::make_unique<Module>(compiler.compile(source), name);
  const std::string kernel = request.kernel.value_or("");
  if (kernel.ends_with('>') && kernels_named(*module, kernel).empty()) {
    // A template that the file never launches has no code yet.
    module = std::make_unique<Module>(compiler.compile(source, kernel), name);
  }
  return module;
}

/// The most that the assembler could use, and still launch this block within the kernel's bounds.
std::uint32_t register_limit(const Routine& kernel, const Dim3& block) {
  const Word threads = round_up<Word>(std::max(kernel.most_threads, block.volume()), 4 * kWarpSize);
  const Word share = kRegistersPerSm / threads / std::max<Word>(kernel.least_blocks, 1);
  const Word stated = kernel.most_registers != 0 ? kernel.most_registers : kMostRegisters;
  return static_cast<std::uint32_t>(
      std::min(std::max(share / kRegisterGranule, Word{1}) * kRegisterGranule, stated));
}

std::vector<Note> notes_on_origin(const TraceRequest& request,
                                  const std::optional<Resources>& resources,
                                  std::uint32_t registers) {
  std::vector<Note> notes{
      {Note::Level::Assumption,
       "Traced from PTX, not from machine code: the instructions are an "
       "imitation of the assembler's, so cycles are less exact than a capture's."}};
  if (!request.registers && !resources) {
    notes.push_back({Note::Level::Assumption,
                     fmt::format("{} a thread is an estimate; --registers sets the number.",
                                 count_of(registers, "register"))});
  }
  if (resources && resources->spilled_bytes > 0) {
    notes.push_back({Note::Level::Warning,
                     fmt::format("The assembler spills {} of registers to local memory. PTX does "
                                 "not show that, so the trace lacks those accesses.",
                                 count_of(resources->spilled_bytes, "byte"))});
  }
  return notes;
}

void add_allocations(const Memory& memory, TraceWriter& writer) {
  for (const Buffer& buffer : memory.global.buffers()) {
    writer.add_event({.kind = Event::Kind::Allocate,
                      .address = buffer.start,
                      .bytes = buffer.size,
                      .name = buffer.name});
  }
}

/// Runs the kernel into `writer`, and returns how many warp instructions of PTX that took.
Word execute(const TraceRequest& request, const Program& program, const LoweredProgram& lowered,
             Memory& memory, KernelWriter& writer) {
  writer.code() = lowered.code;
  Recorder recorder(lowered, writer);
  const Geometry geometry{request.grid, request.block, request.dynamic_shared_bytes};
  const auto record = [&](const Visit& visit) { recorder.visit(visit); };
  Launch launch{program, geometry, memory, record, request.console, request.instruction_limit};
  const Word instructions = run_grid(launch, [&](Word blocks) {
    if (request.on_progress) {
      request.on_progress(blocks, request.grid.volume());
    }
  });
  std::vector<Note>& notes = writer.info().notes;
  if (launch.polled) {
    notes.push_back({Note::Level::Assumption,
                     "A loop may be waiting for another thread. On a GPU, timing would decide how "
                     "often it goes round."});
  }
  if (launch.printed_bytes > kMostPrintedBytes) {
    notes.push_back(
        {Note::Level::Warning, "Only the first MiB of what the kernel printed was shown."});
  }
  writer.finish();
  return instructions;
}

}  // namespace
}  // namespace gpusim::ptx

namespace gpusim {

bool is_kernel_source(const std::filesystem::path& path) {
  const std::string suffix = to_lower(path.extension().string());
  return suffix == ".cu" || suffix == ".cuh" || ptx::is_ptx(path);
}

std::vector<std::filesystem::path> input_files(const TraceRequest& request) {
  std::vector<std::filesystem::path> files{request.source};
  files.insert(files.end(), request.other_inputs.begin(), request.other_inputs.end());
  for (const auto* texts : {&request.arguments, &request.symbols}) {
    for (const std::string& text : *texts) {
      const std::vector<std::filesystem::path> named = ptx::files_named_in(text);
      files.insert(files.end(), named.begin(), named.end());
    }
  }
  return files;
}

TraceResult trace_kernel(const TraceRequest& request) {
  using namespace ptx;
  check_size("grid", request.grid, kLargestGrid);
  check_size("block", request.block, kLargestBlock);
  check_threads(request.block, kMostThreads, "CUDA allows");

  const Clock::time_point compiling = Clock::now();
  Compiler compiler(request.compile);
  const std::unique_ptr<Module> module = load_module(request, compiler);
  if (request.saved_ptx) {
    write_file(*request.saved_ptx, module->text, input_files(request));
  }
  const Routine& kernel = choose_kernel(*module, request.kernel, request.source.string());
  check_threads(request.block, kernel.most_threads, "the kernel's launch bounds allow");

  Memory memory;
  Linker linker(*module, memory, request.dynamic_shared_bytes);
  const Program program = linker.link(kernel);
  const std::optional<Resources> resources =
      request.registers ? std::nullopt : compiler.resources(*module, kernel.name);
  const std::optional<unsigned> registers = resources ? resources->registers : request.registers;
  const LoweredProgram lowered = lower(program, memory, registers);
  const double compile_seconds = seconds_since(compiling);

  Inputs inputs(linker, memory, request.seed);
  inputs.set_arguments(kernel, request.arguments);
  for (const std::string& symbol : request.symbols) {
    inputs.set_symbol(symbol);
  }
  std::list<Dump> dumps;
  for (const std::string& dump : request.dumps) {
    dumps.emplace_back(dump, inputs, input_files(request));
  }

  KernelInfo info{.name = std::string(kernel.name), .grid = request.grid, .block = request.block};
  info.registers_per_thread =
      registers.value_or(std::min(lowered.registers, register_limit(kernel, request.block)));
  info.shared_bytes = static_cast<std::uint32_t>(linker.shared_bytes());
  info.notes = notes_on_origin(request, resources, info.registers_per_thread);
  info.notes.insert(info.notes.end(), inputs.notes().begin(), inputs.notes().end());

  const Clock::time_point executing = Clock::now();
  TraceWriter trace;
  trace.set_provenance({.tool = "gpusim trace, from PTX" +
                                (compiler.name().empty() ? "" : " by " + compiler.name())});
  add_allocations(memory, trace);
  KernelWriter writer(
      trace, info, warps_take_turns(program) ? AppendOrder::BlockByBlock : AppendOrder::WarpByWarp);
  const Word instructions = execute(request, program, lowered, memory, writer);
  TraceResult result{Trace(trace.finish("PTX"), input_files(request)), instructions,
                     compile_seconds, seconds_since(executing)};
  std::ranges::for_each(dumps, &Dump::write);
  return result;
}

}  // namespace gpusim
