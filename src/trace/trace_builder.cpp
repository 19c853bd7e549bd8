#include "gpusim/trace_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "isa/opcodes.hpp"
#include "trace/text/instruction_line.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim {

class WarpBuilder::Kernel {
 public:
  Kernel(TraceWriter& trace, KernelInfo launch)
      : writer_(trace, std::move(launch), AppendOrder::WarpByWarp) {}

  KernelWriter& writer() { return writer_; }

  void append(WarpId warp, std::string_view line, LaneMask lanes,
              std::initializer_list<const WarpAddresses*> addresses) {
    const Definition& definition = definition_of(line);
    const unsigned wanted = writer_.code().instructions[definition.place].address_sets;
    if (addresses.size() != wanted) {
      constexpr std::array kFunctions{"run", "access", "copy"};
      throw InputError(fmt::format("{} is for {}(), not {}()", quote(line), kFunctions.at(wanted),
                                   kFunctions.at(addresses.size())));
    }
    lanes &= first_lanes(writer_.info().block.volume() - std::uint64_t{warp.warp} * kWarpSize);
    std::array<LaneAddresses, 2> sets;
    std::ranges::transform(addresses, sets.begin(), [&](const WarpAddresses* set) {
      return LaneAddresses{.mask = lanes & definition.addressing_lanes, .offsets = set};
    });
    writer_.append(warp, definition.place, lanes, std::span(sets).first(wanted));
  }

 private:
  struct Definition {
    std::uint32_t place = 0;
    LaneMask addressing_lanes = kAllLanes;
  };

  const Definition& definition_of(std::string_view line) {
    if (const auto found = definitions_.find(line); found != definitions_.end()) {
      return found->second;
    }
    try {
      Words words(line);
      InstructionLine read = read_definition_line(words, names_);
      Instruction& instruction = read.instruction;
      if (!read.has_pc) {
        instruction.pc = static_cast<std::uint32_t>(kInstructionBytes * definitions_.size());
      }
      if (instruction.text.empty()) {
        instruction.text = line;
      }
      const Definition definition{writer_.add_instruction(instruction),
                                  addressing_lanes(instruction.opcode)};
      return definitions_.emplace(line, definition).first->second;
    } catch (const InputError& error) {
      throw InputError(fmt::format("in {}: {}", quote(line), error.what()));
    }
  }

  KernelWriter writer_;
  Names names_;
  std::map<std::string, Definition, std::less<>> definitions_;
};

WarpAddresses strided_addresses(std::uint64_t base, std::int64_t stride) {
  WarpAddresses addresses = strided_offsets(static_cast<Address>(stride));
  for (Address& address : addresses) {
    address += base;
  }
  return addresses;
}

std::uint64_t WarpBuilder::first_thread() const {
  return block_ * kernel_->writer().info().block.volume() + std::uint64_t{warp_} * kWarpSize;
}

void WarpBuilder::run(std::string_view instruction, std::uint32_t lanes) {
  kernel_->append({block_, warp_}, instruction, lanes, {});
}

void WarpBuilder::access(std::string_view instruction, const WarpAddresses& addresses,
                         std::uint32_t lanes) {
  kernel_->append({block_, warp_}, instruction, lanes, {&addresses});
}

void WarpBuilder::copy(std::string_view instruction, const WarpAddresses& global,
                       const WarpAddresses& shared, std::uint32_t lanes) {
  kernel_->append({block_, warp_}, instruction, lanes, {&global, &shared});
}

TraceBuilder::TraceBuilder() : writer_(std::make_unique<TraceWriter>()) {}

TraceBuilder::~TraceBuilder() = default;

void TraceBuilder::add_kernel(KernelInfo launch,
                              const std::function<void(WarpBuilder&)>& each_warp) {
  if (launch.registers_per_thread == 0) {
    launch.registers_per_thread = kAssumedRegisters;
  }
  WarpBuilder::Kernel kernel(*writer_, launch);
  for (std::uint64_t block = 0; block < launch.grid.volume(); ++block) {
    for (std::uint32_t warp = 0; warp < warps_per_block(launch); ++warp) {
      WarpBuilder builder(kernel, block, warp);
      each_warp(builder);
    }
  }
  kernel.writer().finish();
}

Trace TraceBuilder::finish() {
  return Trace(std::exchange(writer_, std::make_unique<TraceWriter>())->finish("built in code"));
}

}  // namespace gpusim
