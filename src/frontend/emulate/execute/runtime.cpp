// Passes a call's parameters to the functions that the CUDA runtime gives a kernel.

#include <fmt/core.h>

#include "base/text.hpp"
#include "emulate/execute/warp.hpp"
#include "emulate/grid/runtime_calls.hpp"

namespace gpusim::ptx {

void run_builtin(const Function& function, Context& context) {
  const bool has_result =
      function.builtin == Builtin::Print || function.builtin == Builtin::Allocate;
  const std::span<const FrameField> passed = function.passed;
  const std::size_t first = has_result ? 1 : 0;
  const std::size_t count = function.builtin == Builtin::AssertionFailure ? 4
                            : function.builtin == Builtin::Print          ? 2
                                                                          : 1;
  for (const unsigned lane : SetBits(context.mask)) {
    if (passed.size() < first + count) {
      throw Fault(lane, fmt::format("calls {} with too few arguments", quote(function.name)));
    }
    const Word frame = context.read(kFrameSlot)[lane];
    RuntimeCall call{function.builtin, context.warp, lane, context.mask, context.location};
    call.read = [&](Address address, unsigned bytes) {
      return read_generic(context, lane, address, bytes);
    };
    for (std::size_t place = 0; place < count; ++place) {
      const FrameField& field = passed[first + place];
      call.arguments[place] =
          call.read(window_of(Space::Local) + frame + field.offset, field.bytes == 4 ? 4 : 8);
    }
    const Word result = call_runtime(call, context.block);
    if (has_result && std::has_single_bit(passed[0].bytes) && passed[0].bytes <= sizeof(Word)) {
      store_word(&context.stacks[lane][frame + passed[0].offset], passed[0].bytes, result);
    }
  }
}

}  // namespace gpusim::ptx
