#include "emulate/grid/runtime_calls.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace gpusim::ptx {
namespace {

[[noreturn]] void fail_assertion(const RuntimeCall& call, BlockState& block) {
  const auto [condition, file, line, function] = call.arguments;
  const Geometry& geometry = block.grid.geometry;
  const Dim3 at = coordinates_in(geometry.grid, block.turn.block);
  for (const unsigned lane : SetBits(call.lanes)) {
    const Dim3 thread = coordinates_in(geometry.block, call.warp * kWarpSize + lane);
    block.failed_assertion +=
        fmt::format("{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n",
                    read_string(call.read, file), static_cast<std::uint32_t>(line),
                    read_string(call.read, function), at.x, at.y, at.z, thread.x, thread.y,
                    thread.z, read_string(call.read, condition));
  }
  throw Fault(call.lane, "fails the assertion " + quote(read_string(call.read, condition)),
              Fault::Kind::Assertion);
}

}  // namespace

Builtin builtin_named(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, Builtin>, 4> kNames{{
      {"vprintf", Builtin::Print},
      {"__assertfail", Builtin::AssertionFailure},
      {"malloc", Builtin::Allocate},
      {"free", Builtin::Free},
  }};
  const auto* found = std::ranges::find(kNames, name, &decltype(kNames)::value_type::first);
  return found == kNames.end() ? Builtin::None : found->second;
}

Word call_runtime(const RuntimeCall& call, BlockState& block) {
  block.require_turn();
  block.report.called_runtime = true;
  const Grid& grid = block.grid;
  const Word first = call.arguments[0];
  switch (call.function) {
    case Builtin::Print:
      return grid.console.print(call.read, first, call.arguments[1]);
    case Builtin::Allocate:
      return grid.memory.heap.allocate(first, grid.names.name_of(call.location));
    case Builtin::Free:
      grid.memory.heap.free(first, grid.names.name_of(call.location), call.lane);
      // A block that ran ahead may have read what is now gone.
      block.report.wrote_new_buffer = true;
      return 0;
    default:
      fail_assertion(call, block);
  }
}

}  // namespace gpusim::ptx
