#include "emulate/machine/machine_kernel.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "emulate/machine/machine_warp.hpp"
#include "executor/decode.hpp"
#include "gpusim/error.hpp"
#include "isa/opcodes.hpp"

namespace gpusim::ptx {
namespace {

constexpr Word kLargestSharedMemory = Word{2} << 20;

/// With one more at the end, which has no semantics and so stops a warp that gets there. A wait for
/// wgmma changes no register, but may block.
std::vector<sass::Op> decode_with_end(const capture::Listing& listing) {
  std::vector<sass::Op> ops = sass::decode(listing);
  for (sass::Op& op : ops) {
    if (op.mnemonic == sass::Name("WARPGROUP") && op.has("DEPBAR")) {
      op.run = nullptr;
      op.role = sass::Role::Asynchronous;
    }
  }
  ops.emplace_back();
  return ops;
}

/// Execution shows the addresses that few tracers see: those of textures and indexed constants.
KernelCode code_for_trace(const capture::Listing& listing, std::span<const sass::Op> ops) {
  KernelCode code = listing.code;
  for (std::uint32_t place = 0; place < listing.size(); ++place) {
    Instruction& instruction = code.instructions[place];
    if (promote_to_hopper_operation(instruction)) {
      continue;
    }
    const bool is_indexed =
        instruction.space == Space::Constant && ops[place].sources[0].index != sass::kZeroRegister;
    if (ops[place].role != sass::Role::Access) {
      instruction.address_sets = 0;
    } else if (is_indexed || instruction.space == Space::Texture) {
      instruction.address_sets = 1;
      instruction.constant_address.reset();
    }
  }
  return code;
}

unsigned written_uniform_registers(std::span<const sass::Op> ops) {
  constexpr unsigned kWidestResult = 4;
  unsigned count = 0;
  for (const sass::Op& op : ops) {
    for (const sass::Value& result : op.results) {
      if (result.index >= sass::kUniformRegisters && result.index < sass::kUniformZeroRegister) {
        count = std::max(count, result.index - sass::kUniformRegisters + kWidestResult);
      }
    }
  }
  return count;
}

/// Any read of shared memory, atomic or strong load may be polling, and then yields.
void add_access(const sass::Op& op, const Instruction& instruction, Conduct& conduct) {
  const bool may_poll = op.has("STRONG") || is_atomic(instruction.operation);
  const bool is_shared = instruction.space == Space::Shared;
  conduct.warps_take_turns = conduct.warps_take_turns || may_poll || is_shared;
  conduct.may_wait_for_blocks = conduct.may_wait_for_blocks || (may_poll && !is_shared);
  const bool is_generic = contains_word("LD ST ATOM RED", split(instruction.opcode, '.').front());
  if ((is_shared || is_generic) && instruction.bytes != 0) {
    conduct.shared_granule = std::min<unsigned>(conduct.shared_granule, instruction.bytes);
  }
  if (instruction.space == Space::Texture) {
    (instruction.operation == Operation::Load ? conduct.reads_textures : conduct.writes_surfaces) =
        true;
  }
}

Conduct conduct_of(const KernelCode& code, std::span<const sass::Op> ops, const Image& image) {
  Conduct conduct{.uses_grid_workspace = image.uses_grid_workspace()};
  for (std::size_t place = 0; place < code.instructions.size(); ++place) {
    const sass::Op& op = ops[place];
    if (op.role == sass::Role::Access) {
      add_access(op, code.instructions[place], conduct);
    } else if (op.role == sass::Role::Barrier || op.role == sass::Role::Sleep ||
               op.role == sass::Role::Asynchronous) {
      conduct.warps_take_turns = true;
    } else if (code.instructions[place].operation == Operation::ResizeRegisters) {
      conduct.resizes_registers = true;
    }
  }
  return conduct;
}

}  // namespace

KernelTraits traits_of(const sass::Cubin& cubin, const std::string& kernel) {
  const std::uint32_t architecture = cubin.architecture();
  const sass::CubinKernel found = cubin.kernel(kernel);
  const capture::Listing outline{.architecture = architecture, .resources = found.resources};
  const std::optional<std::uint32_t> constants = cubin.find_section(".nv.constant3");
  KernelTraits traits{.name = kernel,
                      .registers = found.resources.registers_per_thread,
                      .static_shared_bytes = outline.static_shared_bytes(),
                      .local_bytes = found.stack_bytes == UINT32_MAX ? 0 : found.stack_bytes,
                      .constant_bytes = static_cast<std::uint32_t>(
                          constants ? cubin.sections()[*constants].size : 0),
                      .architecture = architecture,
                      .most_threads = found.most_threads ? found.most_threads->volume() : 0,
                      .required_threads = found.required_threads,
                      .required_cluster = found.required_cluster};
  for (const auto& [offset, bytes] : found.parameters) {
    traits.parameters.push_back({offset - found.parameters.front().offset, bytes});
  }
  return traits;
}

MachineKernel::MachineKernel(CubinVariables& variables, std::string kernel,
                             capture::Listing listing, Memory& memory, std::string source,
                             SharedVariables shared_variables)
    : LoadedKernel(memory),
      name_(std::move(kernel)),
      source_(std::move(source)),
      shared_variables_(std::move(shared_variables)),
      listing_(std::move(listing)),
      ops_(decode_with_end(listing_)),
      code_(code_for_trace(listing_, ops_)),
      image_(variables, name_, listing_, ops_),
      conduct_(conduct_of(code_, ops_, image_)),
      uniform_registers_(written_uniform_registers(ops_)) {
  const auto reads_unset = [this](const sass::Op& op) {
    return std::ranges::any_of(op.sources,
                               [this](const auto& each) { return image_.is_unset(each); });
  };
  if (const auto op = std::ranges::find_if(ops_, reads_unset); op != ops_.end()) {
    unset_word_ = {Note::Level::Warning,
                   fmt::format("{} reads a value of the driver's, which is zero here.",
                               quote(code_.instructions[op - ops_.begin()].text))};
  }
}

Word MachineKernel::prepare(const KernelLaunch& launch, Address workspace, KernelInfo& info) {
  const std::uint32_t dynamic_bytes = launch.geometry.dynamic_shared_bytes;
  const Word shared_bytes = image_.shared_bytes(dynamic_bytes);
  if (shared_bytes > kLargestSharedMemory) {
    throw InputError(fmt::format("a block has at most {} of shared memory, not {}",
                                 count_of(kLargestSharedMemory, "byte"),
                                 with_thousands(shared_bytes)));
  }
  for (std::size_t place = 0; place < launch.arguments.size(); ++place) {
    image_.set_parameter(place, launch.arguments[place]);
  }
  image_.launch(launch.geometry, launch.sm_count, workspace);
  info.name = name_;
  info.architecture = listing_.architecture;
  info.registers_per_thread = launch.registers.value_or(listing_.resources.registers_per_thread);
  info.shared_bytes = static_cast<std::uint32_t>(shared_bytes);
  if (unset_word_) {
    info.notes.push_back(*unset_word_);
  }
  return image_.shared_range(dynamic_bytes).size;
}

Warps MachineKernel::make_warps(BlockState& block) const {
  const MachineLaunch launch{listing_, ops_, code_, image_, uniform_registers_, block};
  Warps warps;
  for (unsigned number = 0; number < launch.geometry.warps(); ++number) {
    warps.push_back(std::make_unique<MachineWarp>(launch, number));
  }
  return warps;
}

std::string MachineKernel::name_of(Location location) const {
  return location.file == kNoSourceFile
             ? fmt::format("{}, at {:#x} in the kernel", printable(source_), location.line)
             : fmt::format("{}:{}", code_.source_files[location.file], location.line);
}

Buffer MachineKernel::shared_variable_at(Word offset) const {
  const Word system_bytes = listing_.reserved_shared_bytes() - image_.shared_range(0).start;
  for (Buffer& variable : shared_variables_(listing_.static_shared_bytes())) {
    variable.traced_start += system_bytes;
    if (offset - variable.traced_start < variable.size) {
      return std::move(variable);
    }
  }
  return {};
}

}  // namespace gpusim::ptx
