#include "emulate/execute/warp.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "isa/checks.hpp"

namespace gpusim::ptx {
namespace {

/// After this many accesses that may be polling, a loop lets the other lanes and warps run.
constexpr unsigned kPollsBeforeYield = 32;

/// Adds the accesses of some lanes to those that others made at the same instructions.
void merge_records(std::vector<AccessRecord>& into, const std::vector<AccessRecord>& from) {
  for (std::size_t place = 0; place < from.size(); ++place) {
    AccessRecord& record = into[place];
    const AccessRecord& other = from[place];
    for (const unsigned lane : SetBits(other.mask)) {
      record.addresses[lane] = other.addresses[lane];
    }
    record.mask |= other.mask;
    record.shared |= other.shared;
    record.local |= other.local;
    record.constant |= other.constant;
    record.bytes = other.mask != 0 ? other.bytes : record.bytes;
  }
}

/// An estimate that is near for a short loop, whose instructions each need the last one's result.
Word cycles_of(const BasicBlock& block, const Pace& pace) {
  const Role ending = block.ending();
  if (ending < Role::Branch || ending > Role::Call) {
    return block.ops.size() * pace.dependent_instruction;
  }
  return (block.ops.size() - 1) * pace.dependent_instruction + pace.control_instruction +
         (block.ops.back().guard ? pace.guard : 0) + (ending == Role::Exit ? 0 : pace.taken_branch);
}

}  // namespace

Warp::Warp(std::shared_ptr<Launch> launch, unsigned number)
    : shared_launch_(std::move(launch)),
      context_{launch_.block, launch_.on_chip, number},
      id_{.warp = number} {
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const unsigned thread = number * kWarpSize + lane;
    const Dim3 index = coordinates_in(context_.geometry.block, thread);
    context_.thread_index[0][lane] = index.x;
    context_.thread_index[1][lane] = index.y;
    context_.thread_index[2][lane] = index.z;
    threads_ |= thread < context_.geometry.block.volume() ? 1U << lane : 0;
  }
}

/// Nothing is left of the last block, so that a result does not depend on which that was.
void Warp::start() {
  id_.block = launch_.block.turn.block;
  context_.block_index = coordinates_in(context_.geometry.grid, id_.block);
  launch_.visitor->clear();
  registers_.clear();
  for (std::vector<std::uint8_t>& stack : context_.stacks) {
    stack.clear();
  }
  paths_.clear();
  context_.cycles = 0;
  instructions_ = 0;
  context_.polls = 0;
  live_ = threads_;
  frames_.clear();
  enter({.lanes = threads_});
}

Pause Warp::run() {
  try {
    std::optional<Pause> pause;
    while (!pause) {
      pause = step();
    }
    return *pause;
  } catch (const Fault& fault) {
    launch_.block.fail(fault, id_.warp, context_.location);
  }
}

std::optional<Pause> Warp::step() {
  if (paths_.empty()) {
    return Pause::Finished;
  }
  const auto first = std::ranges::min_element(paths_, {}, [](const Path& path) {
    return std::tuple(path.state, ~path.frame->number, path.edge.rank, path.next_op);
  });
  if (first->state == State::AtBarrier) {
    arrive();
    return Pause::Barrier;
  }
  if (first->state == State::Yielded) {
    for (Path& each : std::exchange(paths_, {})) {
      each.state = each.state == State::Yielded ? State::Ready : each.state;
      add_path(std::move(each));
    }
    return Pause::Polling;
  }
  // If these await partners, none can come any more. What a GPU then does is undefined.
  if (first->state == State::AwaitsPartners) {
    const auto thread = static_cast<std::uint16_t>(id_.warp * kWarpSize + lowest_bit(first->lanes));
    launch_.block.warn({Finding::Kind::MissedPartners, {op_of(*first).location, thread}});
  }
  Path path = std::move(*first);
  paths_.erase(first);
  execute(std::move(path));
  return std::nullopt;
}

void Warp::add_path(Path path) {
  for (Path& other : paths_) {
    // Lanes that have begun a block are at the same place by whichever edge they came.
    const bool has_begun = path.has_waited || path.next_op > 0;
    const bool meets =
        has_begun ? other.edge.block == path.edge.block : other.edge.rank == path.edge.rank;
    if (meets && std::tie(other.frame, other.state, other.next_op, other.has_waited) ==
                     std::tie(path.frame, path.state, path.next_op, path.has_waited)) {
      other.lanes |= path.lanes;
      merge_records(other.records, path.records);
      return;
    }
  }
  paths_.push_back(std::move(path));
}

void Warp::execute(Path path) {
  const BasicBlock& block = block_of(path);
  const Role ending = block.ending();
  if (!execute_ops(path)) {
    path.state = State::AwaitsPartners;
    path.has_waited = true;
    path.records.assign(launch_.records.begin(), launch_.records.begin() + block.accesses);
    add_path(std::move(path));
    release_partners();
    return;
  }
  count_instructions(block, path.lanes);
  if (ending == Role::Barrier) {
    add_path({path.frame, path.edge, path.lanes, State::AtBarrier});
    return;
  }
  if (ending == Role::Call) {
    call(path, block.ops.back());
    return;
  }
  launch_.visitor->visit({id_, path.frame->function, path.edge.block, path.lanes,
                          std::span(launch_.records).first(block.accesses)});
  const LaneMask leaving = ending >= Role::Branch && ending <= Role::Exit ? context_.mask : 0;
  follow(path, block.taken, leaving);
  follow(path, block.next, path.lanes & ~leaving);
  if (leaving != 0 && ending == Role::Return && path.frame->caller != nullptr) {
    leave(*path.frame, leaving);
  } else if (leaving != 0 && ending != Role::Branch) {
    exit(leaving);
  }
}

/// False if it stops at Path::next_op for want of partners. Otherwise it leaves in Context::mask
/// the lanes that executed the last instruction.
bool Warp::execute_ops(Path& path) {
  const BasicBlock& block = block_of(path);
  point_at(*path.frame);
  for (AccessRecord& record : std::span(launch_.records).first(block.accesses)) {
    record.mask = record.shared = record.local = record.constant = 0;
  }
  std::ranges::copy(path.records, launch_.records.begin());
  context_.location = block.location;
  const LaneMask lanes = path.lanes;
  const Op* const awaited = path.has_waited ? &op_of(path) : nullptr;
  for (const Op& op : std::span(block.ops).subspan(path.next_op)) {
    context_.mask = lanes;
    if (op.guard) {
      const LaneMask holding = context_.true_lanes(op.guard->predicate);
      context_.mask &= op.guard->negated ? ~holding : holding;
    }
    context_.location = op.location;
    if (context_.mask == 0) {
      continue;
    }
    if (op.partners != Partners::None && &op != awaited && lacks_partners(op, lanes)) {
      path.next_op = static_cast<std::uint32_t>(&op - block.ops.data());
      return false;
    }
    op.run(op, context_);
    if (op.role >= Role::Access && launch_.block.turn.checks_races) {
      check_races(op);
    }
  }
  return true;
}

/// After the instruction has run. An asynchronous copy, which lands at some later time, is left
/// out.
void Warp::check_races(const Op& op) {
  const std::string_view name = op.name();
  if (name == "membar" || name == "fence" || op.orders_memory) {
    launch_.block.races.excuse();
  }
  if (op.role != Role::Access || op.addresses.size() != 1 ||
      (op.space != Space::Shared && op.space != Space::None)) {
    return;
  }
  const AccessRecord& record = launch_.records[op.access];
  const AccessKind kind = name.starts_with("ld")   ? AccessKind::Read
                          : name.starts_with("st") ? AccessKind::Write
                                                   : AccessKind::Update;
  launch_.block.races.observe({id_.warp, op.location, kind, op.bytes,
                               op.space == Space::Shared ? record.mask : record.shared,
                               record.addresses});
}

void Warp::count_instructions(const BasicBlock& block, LaneMask lanes) {
  const Word executed = std::max<Word>(block.ops.size(), 1);
  context_.cycles += cycles_of(block, launch_.block.grid.pace);
  instructions_ += executed;
  launch_.block.count(executed, instructions_, lanes);
}

void Warp::follow(const Path& from, const std::optional<Edge>& edge, LaneMask lanes) {
  if (!edge || lanes == 0) {
    return;
  }
  const bool yields = edge->block <= from.edge.block && context_.polls >= kPollsBeforeYield;
  if (yields) {
    context_.polls = 0;
    launch_.block.report.polled = true;
  }
  add_path({from.frame, *edge, lanes, yields ? State::Yielded : State::Ready});
}

/// Every path waits at a barrier, though perhaps not at the same instruction.
void Warp::arrive() {
  arrival_ = {};
  Visit visit{.warp = id_};
  for (const Path& path : paths_) {
    point_at(*path.frame);
    const Op& op = op_of(path);
    const unsigned lane = lowest_bit(path.lanes);
    const auto operand = [&](std::size_t place) {
      return static_cast<std::uint32_t>(context_.read(op.operands[place])[lane]);
    };
    if (operand(0) >= kBarrierCount) {
      throw Fault(lane, fmt::format("uses barrier {}; there are {}", operand(0), kBarrierCount));
    }
    const bool has_count = op.operands.size() == op.results.size() + 2;
    arrival_.barrier = {static_cast<std::uint8_t>(operand(0)), !op.has("arrive"),
                        has_count ? operand(1) : 0};
    if (!op.results.empty()) {
      arrival_.voters += count_bits(path.lanes);
      arrival_.true_votes += count_bits(path.lanes & context_.true_lanes(op.operands.back()));
    }
    arrival_.add(path.lanes, op.location);
    visit.function = path.frame->function;
    visit.block = path.edge.block;
    visit.mask |= path.lanes;
  }
  visit.barrier = arrival_.barrier;
  launch_.visitor->visit(visit);
}

void Warp::release(const Arrival& total) {
  for (const Path& path : std::exchange(paths_, {})) {
    if (const Op& op = op_of(path); !op.results.empty()) {
      const unsigned needed = op.has("and") ? total.voters : 1;
      const Word result = op.has("popc") ? total.true_votes : Word{total.true_votes >= needed};
      point_at(*path.frame);
      context_.mask = path.lanes;
      context_.write(op.results[0], [result](unsigned /*lane*/) { return result; });
    }
    add_path({path.frame, block_of(path).next.value_or(Edge{}), path.lanes});
  }
}

void Warp::point_at(const Frame& frame) {
  context_.registers = &registers_[frame.first_register];
  context_.constants = function_of(frame).constants.data();
  context_.records = launch_.records.data();
}

void Warp::fail_waiting(const Fault& fault) const {
  const Path& path = *std::ranges::min_element(paths_, {}, &Path::state);
  const BasicBlock& block = block_of(path);
  launch_.block.fail({lowest_bit(path.lanes), fault.what(), fault.kind}, id_.warp,
                     path.state == State::AtBarrier ? op_of(path).location : block.location);
}

}  // namespace gpusim::ptx
