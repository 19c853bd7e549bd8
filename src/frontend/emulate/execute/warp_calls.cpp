// How a warp's lanes call functions and return. Those that return early wait in the caller, whose
// paths have their turns only when no later call can go on.

#include <fmt/core.h>

#include <algorithm>

#include "emulate/execute/warp.hpp"

namespace gpusim::ptx {
namespace {

constexpr unsigned kDeepestCall = 1024;
constexpr std::uint32_t kFrameAlignment = 16;
constexpr Word kMostStackBytes = Word{1} << 20;

}  // namespace

/// Lanes with different targets make their calls one after another.
void Warp::call(const Path& path, const Op& op) {
  const Lanes& targets = context_.read(op.operands[0]);
  const unsigned first = lowest_bit(path.lanes);
  LaneMask lanes = 0;
  for (const unsigned lane : SetBits(path.lanes)) {
    lanes |= targets[lane] == targets[first] ? 1U << lane : 0;
  }
  const auto found = launch_.program.function_at.find(targets[first]);
  const std::uint32_t callee = found == launch_.program.function_at.end() ? 0 : found->second;
  if (callee == 0 || launch_.program.functions[callee].passed.size() != op.passed.size()) {
    throw Fault(first,
                fmt::format("calls {:#x}, which is no function of that type", targets[first]));
  }
  Frame& caller = *path.frame;
  launch_.visitor->visit({id_, caller.function, path.edge.block, lanes});
  if (lanes != path.lanes) {
    add_path({&caller, path.edge, path.lanes & ~lanes});
  }
  const Function& calling = function_of(caller);
  const Frame& frame =
      enter({.function = callee,
             .first_register = caller.first_register + calling.register_bits.size(),
             .base = round_up(caller.base + calling.frame_bytes, kFrameAlignment),
             .lanes = lanes,
             .call = &op,
             .caller = &caller,
             .depth = caller.depth + 1,
             .continuation = block_of(path).next.value_or(Edge{})});
  pass(frame, lanes, true);
  if (function_of(frame).builtin != Builtin::None) {
    run_builtin(function_of(frame), context_);
  }
}

/// Leaves the context pointing at the new frame, with its lanes.
Warp::Frame& Warp::enter(Frame frame) {
  if (frame.depth == kDeepestCall || frame.base > kMostStackBytes) {
    throw Fault(lowest_bit(frame.lanes),
                fmt::format("overflows its stack, {} calls deep", frame.depth));
  }
  frame.number = calls_++;
  const std::size_t end = frame.first_register + function_of(frame).register_bits.size();
  registers_.resize(std::max(registers_.size(), end));
  size_stacks(frame, frame.lanes);
  point_at(frame);
  context_.mask = frame.lanes;
  context_.write(kFrameSlot, [&](unsigned /*lane*/) { return frame.base; });
  Frame& entered = frames_.emplace_front(frame);
  add_path({&entered, Edge{}, frame.lanes});
  return entered;
}

void Warp::leave(Frame& frame, LaneMask lanes) {
  pass(frame, lanes, false);
  size_stacks(*frame.caller, lanes);
  add_path({frame.caller, frame.continuation, lanes});
  frame.lanes &= ~lanes;
  if (frame.lanes == 0) {
    frames_.erase(std::ranges::find(frames_, frame.number, &Frame::number));
  }
}

void Warp::exit(LaneMask lanes) {
  live_ &= ~lanes;
  frames_.remove_if([lanes](Frame& frame) { return (frame.lanes &= ~lanes) == 0; });
  release_partners();
}

/// Copies arguments into a frame, or results out of it.
void Warp::pass(const Frame& frame, LaneMask lanes, bool inwards) {
  const Op& op = *frame.call;
  const std::size_t results = op.mode;
  for (std::size_t place = inwards ? results : 0; place < (inwards ? op.passed.size() : results);
       ++place) {
    const FrameField outer = op.passed[place];
    const FrameField inner = function_of(frame).passed[place];
    for (const unsigned lane : SetBits(lanes)) {
      std::uint8_t* outside = context_.stacks[lane].data() + frame.caller->base + outer.offset;
      std::uint8_t* inside = context_.stacks[lane].data() + frame.base + inner.offset;
      std::copy_n(inwards ? outside : inside, std::min(outer.bytes, inner.bytes),
                  inwards ? inside : outside);
    }
  }
}

/// A lane's local memory ends with its innermost frame.
void Warp::size_stacks(const Frame& frame, LaneMask lanes) {
  const std::size_t top = frame.base + function_of(frame).frame_bytes;
  for (const unsigned lane : SetBits(lanes)) {
    context_.stacks[lane].resize(top);
  }
}

}  // namespace gpusim::ptx
