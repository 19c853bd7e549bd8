#include "survey/stream_walker.hpp"

#include <algorithm>

namespace gpusim {

StreamWalker::StreamWalker(const KernelReader& kernel) : reader_(kernel), before_(1) {
  for (const Instruction& instruction : kernel.code().instructions) {
    before_.push_back(
        {before_.back().address_sets + instruction.address_sets,
         before_.back().barriers + (instruction.operation == Operation::Barrier ? 1 : 0)});
  }
}

std::uint64_t StreamWalker::barriers_in(const WarpStream& stream,
                                        std::uint32_t instructions) const {
  const std::uint32_t first = stream.instruction();
  return stream.mask() == 0 ? 0 : before_[first + instructions].barriers - before_[first].barriers;
}

std::uint64_t StreamWalker::walk_to(WarpStream& stream, std::uint64_t position) {
  std::uint64_t barriers = 0;
  while (!stream.done() && stream.position() < position) {
    const std::uint32_t first = stream.instruction();
    const auto count = static_cast<std::uint32_t>(
        std::min<std::uint64_t>(stream.run_left(), position - stream.position()));
    barriers += barriers_in(stream, count);
    for (std::uint32_t set = before_[first].address_sets; set < before_[first + count].address_sets;
         ++set) {
      stream.read_addresses(lanes_);
    }
    stream.advance(reader_, count);
  }
  return barriers;
}

}  // namespace gpusim
