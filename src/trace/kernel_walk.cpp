#include "trace/kernel_walk.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "isa/argument_checks.hpp"

namespace gpusim {

ExecutionCursor::ExecutionCursor(const KernelReader& kernel)
    : code_(kernel.code().instructions),
      block_count_(kernel.block_count()),
      reader_(kernel),
      streams_(warps_per_block(kernel.info())),
      warp_(warps_per_block(kernel.info())) {
  for (WarpStream& stream : streams_) {
    stream_pointers_.push_back(&stream);
  }
  settle();
}

void ExecutionCursor::advance() {
  streams_[warp_].advance(reader_);
  settle();
}

void ExecutionCursor::settle() {
  while (done() || streams_[warp_].done()) {
    if (!done()) {
      ++warp_;
    } else if (next_ordinal_ < block_count_) {
      execution_.warp.block = reader_.open_block(next_ordinal_++, stream_pointers_);
      warp_ = 0;
    } else {
      return;
    }
  }
  WarpStream& stream = streams_[warp_];
  const unsigned set_count = code_[stream.instruction()].address_sets;
  for (unsigned set = 0; set < set_count; ++set) {
    sets_[set] = stream.read_addresses(scratch_[set]);
  }
  execution_.warp.warp = warp_;
  execution_.instruction = stream.instruction();
  execution_.mask = stream.mask();
  execution_.address_sets = std::span(sets_).first(set_count);
}

void check_arguments(const KernelReader& kernel, std::uint32_t place,
                     std::span<const LaneAddresses> sets, std::optional<WarpId> warp) {
  const KernelInfo& info = kernel.info();
  const Instruction& instruction = kernel.code().instructions[place];
  const ArgumentLimits limits{kernel.tensor_maps(), static_cast<unsigned>(info.cluster.volume())};
  if (const auto fault = arguments_fault(instruction, sets, limits)) {
    const std::string where =
        warp ? fmt::format("warp {} of block {}, ", warp->warp, warp->block) : "";
    throw InputError(fmt::format("the trace is damaged: in kernel {}, {}{} at pc {:#x}: {}",
                                 info.number, where, quote(instruction.opcode), instruction.pc,
                                 *fault));
  }
}

}  // namespace gpusim
