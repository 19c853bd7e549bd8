#include "emulate/launch/interpreted.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "emulate/execute/warp.hpp"
#include "emulate/lower/recorder.hpp"

namespace gpusim::ptx {
namespace {

// CUDA's limits.
constexpr Word kMostRegisters = 255;
constexpr Word kRegistersPerSm = 65536;
constexpr Word kRegisterGranule = 8;

/// The most that the assembler could use, and still launch this block within the kernel's bounds.
std::uint32_t register_limit(const Routine& kernel, const Dim3& block) {
  const Word threads = round_up<Word>(std::max(kernel.most_threads, block.volume()), 4 * kWarpSize);
  const Word share = kRegistersPerSm / threads / std::max<Word>(kernel.least_blocks, 1);
  const Word stated = kernel.most_registers != 0 ? kernel.most_registers : kMostRegisters;
  return static_cast<std::uint32_t>(
      std::min(std::max(share / kRegisterGranule, Word{1}) * kRegisterGranule, stated));
}

void add_conduct(const Op& op, Conduct& conduct) {
  conduct.uses_grid_workspace =
      conduct.uses_grid_workspace || op.opcode.starts_with("sreg.%envreg");
  conduct.reads_textures = conduct.reads_textures || op.is("tex tld4 suld");
  conduct.writes_surfaces = conduct.writes_surfaces || op.is("sust sured");
  if (op.polls && op.space != Space::Shared && op.space != Space::Local) {
    conduct.may_wait_for_blocks = true;
  }
  if (op.role == Role::Access && op.bytes != 0 &&
      (op.space == Space::Shared || op.space == Space::None)) {
    conduct.shared_granule = std::min(conduct.shared_granule, op.bytes);
  }
}

Conduct conduct_of(const Program& program) {
  Conduct conduct;
  for (const Function& function : program.functions) {
    for (const BasicBlock& block : function.blocks) {
      conduct.warps_take_turns =
          conduct.warps_take_turns || block.polls || block.ending() >= Role::Barrier;
      for (const Op& op : block.ops) {
        add_conduct(op, conduct);
      }
    }
  }
  return conduct;
}

std::uint32_t most_accesses(const Program& program) {
  std::uint32_t most = 0;
  for (const Function& function : program.functions) {
    for (const BasicBlock& block : function.blocks) {
      most = std::max(most, block.accesses);
    }
  }
  return most;
}

}  // namespace

InterpretedKernel::InterpretedKernel(ModuleVariables& variables, const Routine& kernel,
                                     Memory& memory, InterpreterOptions options)
    : LoadedKernel(memory),
      kernel_(kernel),
      options_(std::move(options)),
      linker_(variables, on_chip_, options_.how_to_get_machine_code()),
      program_(linker_.link(kernel)),
      lowered_(lower(program_, on_chip_, options_.registers())),
      conduct_(conduct_of(program_)) {}

/// With no assembler to ask, the registers are an estimate that lets the largest block launch.
KernelTraits InterpretedKernel::traits() const {
  const Dim3 block{kernel_.most_threads != 0 ? 1 : kLargestBlock.x};
  KernelTraits traits{
      .name = std::string(kernel_.name),
      .registers = options_.registers().value_or(
          std::min(lowered_.registers, register_limit(kernel_, block))),
      .static_shared_bytes = static_cast<std::uint32_t>(on_chip_.shared.used_bytes()),
      .local_bytes = program_.functions.front().frame_bytes,
      .architecture = linker_.module().architecture(),
      .most_threads = kernel_.most_threads,
      .required_threads = kernel_.required_threads,
      .required_cluster = kernel_.required_cluster};
  std::uint32_t end = 0;
  for (const Buffer* parameter : linker_.parameters()) {
    const auto offset = static_cast<std::uint32_t>(parameter->traced_start - kFirstParameter);
    traits.parameters.push_back({offset, static_cast<std::uint32_t>(parameter->size)});
    end = offset + traits.parameters.back().bytes;
  }
  traits.constant_bytes = static_cast<std::uint32_t>(on_chip_.constant.used_bytes()) - end;
  return traits;
}

Word InterpretedKernel::prepare(const KernelLaunch& launch, Address /*workspace*/,
                                KernelInfo& info) {
  if (launch.geometry.cluster_blocks() > 1) {
    throw InputError("a cluster of several blocks is not supported by the PTX interpreter. " +
                     options_.how_to_get_machine_code());
  }
  for (std::size_t place = 0; place < linker_.parameters().size(); ++place) {
    const std::span<std::uint8_t> bytes = linker_.parameters()[place]->bytes();
    const std::vector<std::uint8_t>& argument = launch.arguments.at(place);
    std::copy_n(argument.begin(), std::min(argument.size(), bytes.size()), bytes.begin());
  }
  const Geometry& geometry = launch.geometry;
  const Word shared_bytes =
      linker_.set_dynamic_shared(geometry.dynamic_shared_bytes, launch.shared_sized_by);
  info.name = kernel_.name;
  info.shared_bytes = static_cast<std::uint32_t>(shared_bytes);
  info.registers_per_thread = options_.registers().value_or(
      std::min(lowered_.registers, register_limit(kernel_, geometry.block)));
  info.notes.push_back({Note::Level::Assumption,
                        "Traced from PTX, not from machine code: the instructions are an "
                        "imitation of the assembler's, so cycles are less exact than a capture's." +
                            (options_.reason.empty() ? "" : " " + options_.reason)});
  if (!options_.registers()) {
    info.notes.push_back(
        {Note::Level::Assumption, fmt::format("{} a thread is an estimate; {}.",
                                              count_of(info.registers_per_thread, "register"),
                                              options_.how_to_set_registers)});
  }
  if (const std::optional<std::string> spill = describe_spill(geometry.block)) {
    info.notes.push_back({Note::Level::Incomplete,
                          *spill + " PTX does not show that, so the trace lacks those accesses."});
  }
  return shared_bytes;
}

std::optional<std::string> InterpretedKernel::describe_spill(const Dim3& block) const {
  if (options_.resources) {
    const std::uint32_t spilled = options_.resources->spilled_bytes;
    if (spilled == 0) {
      return std::nullopt;
    }
    return fmt::format("The assembler spills {} of registers to local memory.",
                       count_of(spilled, "byte"));
  }
  const std::uint32_t limit = register_limit(kernel_, block);
  if (lowered_.least_registers <= limit) {
    return std::nullopt;
  }
  return fmt::format(
      "A thread needs about {} and may have {}, so the assembler would spill to local memory.",
      count_of(lowered_.least_registers, "register"), limit);
}

Warps InterpretedKernel::make_warps(BlockState& block) const {
  const auto launch = std::make_shared<Launch>(
      Launch{program_, on_chip_, block, std::make_unique<Recorder>(lowered_, block),
             std::vector<AccessRecord>(most_accesses(program_))});
  Warps warps;
  for (unsigned number = 0; number < block.grid.geometry.warps(); ++number) {
    warps.push_back(std::make_unique<Warp>(launch, number));
  }
  return warps;
}

std::string InterpretedKernel::name_of(Location location) const {
  return fmt::format("{}:{}", program_.files[location.file], location.line);
}

Buffer InterpretedKernel::shared_variable_at(Word offset) const {
  const auto found = std::ranges::find_if(on_chip_.shared.variables(), [&](const Buffer& each) {
    return offset - each.traced_start < each.size;
  });
  return found == on_chip_.shared.variables().end() ? Buffer{} : *found;
}

}  // namespace gpusim::ptx
