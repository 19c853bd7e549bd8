// The part of MachineWarp that executes Hopper's copies, products and barriers. Copies and products
// take effect at once, so only the waits need care.
//
// A look at an mbarrier blocks its lanes until the phase ends. A spin therefore succeeds at its
// first try, which is how a trace has it. Only when no warp of the cluster can go on does a look
// fail, and one after which the code does other work fails first.

#include <fmt/core.h>

#include <cstring>

#include "base/text.hpp"
#include "emulate/machine/copy_engine.hpp"
#include "emulate/machine/machine_warp.hpp"
#include "emulate/machine/spins.hpp"
#include "executor/addressing.hpp"
#include "executor/semantics.hpp"
#include "executor/warpgroup_product.hpp"

namespace gpusim::ptx {
namespace {

// How many looks in a row may fail, with nothing else done, before the wait is taken to be endless.
// A loop with a time limit needs many. One that seems only to spin may yet go round several
// barriers.
constexpr Word kMostFailedLooks = 1 << 17;
constexpr Word kMostFailedSpins = 16;

std::array<AccessRecord, 2> records_of(const sass::LaneSets& sets, LaneMask lanes) {
  return {{{.mask = lanes, .addresses = sets[0]}, {.mask = lanes, .addresses = sets[1]}}};
}

}  // namespace

bool MachineWarp::run_asynchronous(LaneGroup& group) {
  if (must_wait(group)) {
    groups_.add({group.lanes, group.place, GroupState::Blocked});
    return false;
  }
  execute_asynchronous(group);
  ++group.place;
  return true;
}

bool MachineWarp::wake_blocked() {
  bool has_woken = false;
  for (LaneGroup group : groups_.take_all(GroupState::Blocked)) {
    space_.place = group.place;
    if (run_asynchronous(group)) {
      groups_.add({group.lanes, group.place});
      has_woken = true;
    }
  }
  return has_woken;
}

bool MachineWarp::must_wait(const LaneGroup& group) {
  const sass::Op& op = launch_.ops[group.place];
  const Instruction& instruction = launch_.code.instructions[group.place];
  const LaneMask lanes = group.lanes & registers_.test(op.guard);
  if (lanes == 0) {
    return false;
  }
  if (instruction.operation == Operation::ClusterWait) {
    return !block_.cluster.barrier.has_ended(cluster_phase_);
  }
  if (instruction.operation == Operation::WaitForMma) {
    return lagging_warp(instruction).has_value();
  }
  return is_look(op) &&
         waiting_lanes(sass::mbarrier_sets_of(op, registers_, space_.window()), lanes) != 0;
}

LaneMask MachineWarp::waiting_lanes(const sass::LaneSets& sets, LaneMask lanes) {
  LaneMask waiting = 0;
  for (const unsigned lane : SetBits(lanes)) {
    const std::uint32_t parity = unpack_mbarrier_action(sets[1][lane]).count;
    waiting |= space_.mbarrier_at(sets[0][lane], lane).has_ended(parity) ? 0 : 1U << lane;
  }
  return waiting;
}

/// A product is the whole warpgroup's, so after a wait one thread may hand back what all four
/// warps have read.
std::optional<unsigned> MachineWarp::lagging_warp(const Instruction& wait) const {
  const Word own = block_.committed_products[id_.warp];
  const unsigned first = id_.warp / kWarpgroupWarps * kWarpgroupWarps;
  const unsigned end = std::min(first + kWarpgroupWarps, launch_.geometry.warps());
  for (unsigned warp = first; warp < end; ++warp) {
    if (block_.committed_products[warp] < own - std::min<Word>(own, wait.pending_groups)) {
      return warp;
    }
  }
  return std::nullopt;
}

void MachineWarp::execute_asynchronous(const LaneGroup& group) {
  const sass::Op& op = launch_.ops[group.place];
  const Instruction& instruction = launch_.code.instructions[group.place];
  const LaneMask lanes = registers_.mask = group.lanes & registers_.test(op.guard);
  if (instruction.address_sets == 0) {
    write_run(group.place, group.place + 1, group.lanes);
  } else if (lanes == 0) {
    write_arguments(
        std::span<const AccessRecord>(records_of({}, 0)).first(instruction.address_sets));
  }
  if (lanes == 0) {
    return;
  }
  if (is_look(op)) {
    look_at_mbarriers(op);
    return;
  }
  move_on();
  switch (instruction.operation) {
    case Operation::BulkCopy:
      copy_in_bulk(op);
      break;
    case Operation::WarpgroupMma:
      multiply_in_warpgroup(op);
      break;
    case Operation::Mbarrier:
      change_mbarriers(op);
      break;
    case Operation::AsyncStore:
      store_asynchronously(op, instruction.bytes);
      break;
    case Operation::ClusterArrive:
      registers_.copies.land_all();
      block_.cluster.barrier.arrive(cluster_phase_);
      break;
    case Operation::ClusterWait:
      block_.races.excuse();
      break;
    default:
      break;
  }
}

void MachineWarp::move_on() {
  registers_.polling.move_on();
  failed_looks_ = 0;
}

void MachineWarp::write_arguments(std::span<const AccessRecord> sets) {
  if (block_.turn.steps != nullptr) {
    block_.turn.steps->write_arguments(id_, space_.place, registers_.mask, sets);
  }
}

void MachineWarp::copy_in_bulk(const sass::Op& op) {
  CopyEngine engine(space_, op, lowest_bit(registers_.mask),
                    sass::bulk_copy_of(op, registers_, space_.window()));
  engine.run();
  if (block_.turn.steps != nullptr) {
    block_.turn.steps->write_copy(id_, space_.place, registers_.mask, engine.traced());
  }
}

void MachineWarp::multiply_in_warpgroup(const sass::Op& op) {
  const WarpgroupMma product = sass::warpgroup_mma_of(op, registers_, space_.window());
  sass::multiply_in_warpgroup(op, registers_, product, id_.warp, [this](std::uint32_t offset) {
    return space_.cluster_bytes(offset, kCoreMatrixRowBytes, AccessKind::Read, 0);
  });
  block_.committed_products[id_.warp] += product.commits ? 1 : 0;
  AccessRecord record;
  record.mask = pack(product, record.addresses).mask;
  write_arguments({&record, 1});
}

void MachineWarp::look_at_mbarriers(const sass::Op& op) {
  sass::LaneSets sets = sass::mbarrier_sets_of(op, registers_, space_.window());
  const LaneMask waiting = waiting_lanes(sets, registers_.mask);
  for (const unsigned lane : SetBits(waiting)) {
    sets[1][lane] = pack(
        MbarrierAction{MbarrierAction::Kind::Test, unpack_mbarrier_action(sets[1][lane]).count});
  }
  registers_.set(op.flags[0], ~waiting);
  write_arguments(records_of(sets, registers_.mask));
  if (waiting != registers_.mask) {
    block_.races.excuse();
  }
  if (waiting == 0) {
    move_on();
  } else {
    ++failed_looks_;
  }
}

/// With TMASK, the lanes at one barrier all get its state from before the first, with the mask of
/// those lanes as its lower half.
void MachineWarp::change_mbarriers(const sass::Op& op) {
  const sass::LaneSets sets = sass::mbarrier_sets_of(op, registers_, space_.window());
  if (op.mnemonic == sass::Name("ARRIVES")) {
    registers_.copies.land_all();
  }
  sass::WideRow states{};
  for (const unsigned lane : SetBits(registers_.mask)) {
    Mbarrier barrier = space_.mbarrier_at(sets[0][lane], lane);
    states[lane] = barrier.state();
    if (op.has("TMASK")) {
      const auto is_same = [&](Address at) { return at == sets[0][lane]; };
      const LaneMask peers = registers_.mask & sass::lanes_where(is_same, sets[0]);
      states[lane] = states[lowest_bit(peers)] >> 32 << 32 | peers;
    }
    barrier.apply(unpack_mbarrier_action(sets[1][lane]), lane);
  }
  registers_.write_wide(op.results[0], states);
  write_arguments(records_of(sets, registers_.mask));
}

void MachineWarp::store_asynchronously(const sass::Op& op, unsigned bytes) {
  const sass::LaneSets sets = sass::async_store_sets_of(op, registers_, space_.window());
  const bool reduces = op.mnemonic == sass::Name("REDAS");
  const Type type = op.type_or({Type::Kind::Unsigned, static_cast<std::uint8_t>(8 * bytes)});
  for (const unsigned lane : SetBits(registers_.mask)) {
    std::array<std::uint8_t, 16> data{};
    for (unsigned word = 0; word < bytes / 4; ++word) {
      store_word(&data[4 * word], 4, registers_.read(op.sources[1], word)[lane]);
    }
    std::uint8_t* to = space_.cluster_bytes(sets[0][lane], bytes, AccessKind::Write, lane);
    if (reduces) {
      sass::update_elements(sass::find_update(op, "add"), type, to, std::span(data).first(bytes));
    } else {
      std::memcpy(to, data.data(), bytes);
    }
    space_.mbarrier_at(sets[1][lane], lane).complete(bytes, lane);
  }
  write_arguments(records_of(sets, registers_.mask));
}

/// Lanes at a BSYNC may be the ones that would arrive, so they go on before a spin is broken.
Word MachineWarp::reluctance_of(const LaneGroup& blocked) {
  const bool looks = is_look(launch_.ops[blocked.place]);
  if (looks && !spins_.contains(blocked.place)) {
    spins_[blocked.place] = only_spins(launch_.ops, launch_.code, blocked.place);
  }
  const bool has_other_work = looks && !spins_[blocked.place];
  Word reluctance = kNeverGivesUp;
  if (has_other_work && failed_looks_ < kMostFailedLooks) {
    reluctance = failed_looks_;
  } else if (looks && failed_looks_ < kMostFailedSpins) {
    reluctance = kMostFailedLooks + failed_looks_;
  }
  return groups_.any(GroupState::AtRegionEnd) ? std::min(reluctance, kSlightReluctance)
                                              : reluctance;
}

std::optional<LaneGroup> MachineWarp::readiest_blocked() {
  std::optional<LaneGroup> readiest;
  for (const LaneGroup& group : groups_.all()) {
    if (group.state == GroupState::Blocked && must_wait(group) &&
        (!readiest || reluctance_of(group) < reluctance_of(*readiest))) {
      readiest = group;
    }
  }
  return readiest;
}

std::optional<Blockage> MachineWarp::blockage() {
  const std::optional<LaneGroup> group = readiest_blocked();
  return group ? std::optional(describe_wait(*group)) : std::nullopt;
}

Word MachineWarp::reluctance() {
  if (is_held_) {
    return 0;
  }
  const std::optional<LaneGroup> group = readiest_blocked();
  return group ? reluctance_of(*group) : kNeverGivesUp;
}

Blockage MachineWarp::describe_wait(const LaneGroup& group) {
  const sass::Op& op = launch_.ops[group.place];
  const Instruction& instruction = launch_.code.instructions[group.place];
  const std::string start = fmt::format("waits for ever, in warp {},", id_.warp);
  if (instruction.operation == Operation::ClusterWait) {
    return {Blockage::Lack::Warps,
            fmt::format("{} at its cluster's barrier: {} cannot arrive", start,
                        count_of(block_.cluster.barrier.missing(), "warp"))};
  }
  if (instruction.operation == Operation::WaitForMma) {
    return {Blockage::Lack::Warps, fmt::format("{} for a wgmma that warp {} does not reach", start,
                                               lagging_warp(instruction).value_or(0))};
  }
  const sass::LaneSets sets = sass::mbarrier_sets_of(op, registers_, space_.window());
  const unsigned lane = lowest_bit(waiting_lanes(sets, group.lanes & registers_.test(op.guard)));
  const Mbarrier barrier = space_.mbarrier_at(sets[0][lane], lane);
  return {barrier.lacks_bytes() ? Blockage::Lack::Bytes : Blockage::Lack::Arrivals,
          fmt::format("{} for the mbarrier at {} to end its phase of parity {}: {}", start,
                      block_.grid.names.shared_place(sets[0][lane]),
                      unpack_mbarrier_action(sets[1][lane]).count, barrier.describe_lack())};
}

void MachineWarp::give_up() {
  if (std::exchange(is_held_, false)) {
    return;
  }
  const LaneGroup chosen = readiest_blocked().value_or(LaneGroup{});
  if (groups_.any(GroupState::AtRegionEnd) && reluctance_of(chosen) == kSlightReluctance) {
    leave_regions();
    return;
  }
  for (const LaneGroup& group : groups_.take_all(GroupState::Blocked)) {
    if (group.place == chosen.place) {
      space_.place = group.place;
      execute_asynchronous(group);
      groups_.add({group.lanes, group.place + 1});
    } else {
      groups_.add(group);
    }
  }
}

}  // namespace gpusim::ptx
