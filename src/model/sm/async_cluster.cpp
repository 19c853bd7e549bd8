// What passes between the blocks of a cluster: accesses to distributed shared memory, arrivals at
// other blocks' mbarriers, multicast data and the cluster barrier.
#include <algorithm>
#include <array>

#include "sm/async_units.hpp"

namespace gpusim {
namespace {

using MessageKind = ClusterMessage::Kind;

MbarrierAction completion_of(std::uint32_t bytes) {
  return {.bytes = -static_cast<std::int32_t>(bytes)};
}

}  // namespace

/// A message for the block itself takes no time, and one for a block with no instruction is
/// answered here.
void AsyncUnits::send_to_rank(std::uint16_t slot, unsigned rank, ClusterMessage message,
                              Cycle departure, Cycle now) {
  const Block& block = blocks_[slot];
  message.launch = block.launch;
  message.from_rank = block.rank;
  message.to_rank = static_cast<std::uint8_t>(rank);
  message.from_sm = wiring_.sm.sm_index;
  if (rank == block.rank || block.cluster->sms[rank] == ClusterPlacement::kNoSm) {
    serve_message(rank == block.rank ? std::optional(slot) : std::nullopt, message, departure, now);
    if (message.reply) {
      take_reply_from_block(*message.reply, message.id, now);
    }
    return;
  }
  message.in_pair = block.cluster->size == 2;
  message.cluster = block.cluster->number;
  message.to_sm = block.cluster->sms[rank];
  post_to_switch(message, departure);
}

void AsyncUnits::post_to_switch(const ClusterMessage& message, Cycle departure) {
  ++account(message.launch).in_flight;
  wiring_.cluster_switch->post(wiring_.sm.sm.group(), wiring_.sm.sm_index,
                               kSmClock.time_of(clock_.reference(departure)) + cluster_hop(gpu_),
                               message);
}

/// Nothing if that block has ended.
std::optional<std::uint16_t> AsyncUnits::receiver_of(const ClusterMessage& message) const {
  for (std::size_t slot = 0; slot < blocks_.size(); ++slot) {
    const Block& block = blocks_[slot];
    if (block.cluster != nullptr && block.launch == message.launch &&
        block.cluster->number == message.cluster && block.rank == message.to_rank) {
      return static_cast<std::uint16_t>(slot);
    }
  }
  return std::nullopt;
}

void AsyncUnits::receive_from_block(const ClusterMessage& message, Cycle now) {
  if (message.kind == MessageKind::AccessDone || message.kind == MessageKind::CopyDone) {
    take_reply_from_block(message.kind, message.id, now);
    return;
  }
  const Cycle served = serve_message(receiver_of(message), message, now, now);
  if (message.reply) {
    post_to_switch({.kind = *message.reply,
                    .launch = message.launch,
                    .in_pair = message.in_pair,
                    .from_sm = wiring_.sm.sm_index,
                    .to_sm = message.from_sm,
                    .id = message.id,
                    .bytes = message.reply_bytes},
                   served + (message.reply_bytes > 0 ? gpu_.cluster.load_latency : 0));
  }
}

/// Returns when it has been served, which is not before `start`.
Cycle AsyncUnits::serve_message(std::optional<std::uint16_t> slot, const ClusterMessage& message,
                                Cycle start, Cycle now) {
  if (!slot) {
    return start;
  }
  if (message.kind == MessageKind::BarrierPhases) {
    blocks_[*slot].barrier.hear(message.from_rank, message.id);
    return start;
  }
  Cycle served = start;
  if (message.wavefronts > 0) {
    served =
        std::max(start, data_path_.serve_remote(account(message.launch), message.wavefronts, now));
  } else if (message.tma_bytes > 0) {
    served = std::max(start, tma_.write_shared(account(message.launch), message.tma_bytes, now));
  }
  if (message.action) {
    act_on_own_mbarrier(*slot, message.mbarrier, *message.action, served, now);
  }
  return served;
}

void AsyncUnits::take_reply_from_block(MessageKind kind, std::uint32_t id, Cycle now) {
  if (kind == MessageKind::CopyDone) {
    tma_.piece_done(id, 0, now);
  } else {
    --remote_requests_;
    finish_remote_request(id, now);
  }
}

/// An access sends one request to each block that its lanes reach.
void AsyncUnits::access_other_blocks(const Issue& issue, std::span<const LaneAddresses> sets) {
  Warp& warp = issue.warp;
  const unsigned own_rank = blocks_[warp.block].rank;
  std::array<LaneMask, kMaxClusterBlocks> lanes_by_rank{};
  for (const unsigned lane : SetBits(sets[0].mask)) {
    lanes_by_rank[rank_of(sets[0][lane], own_rank)] |= LaneMask{1} << lane;
  }
  const std::uint32_t id = remote_accesses_.add({issue.origin});
  core_.scoreboard_of(warp).start_load(issue.decoded);
  ++warp.accesses;
  ++issue.counts[InstructionCount::Requests];
  const Cycle departure = data_path_.serve(issue.account, warp.index, 1, 0, issue.now).start;
  for (unsigned rank = 0; rank < lanes_by_rank.size(); ++rank) {
    if (lanes_by_rank[rank] != 0) {
      ClusterMessage request = request_to_block(issue, sets, lanes_by_rank[rank]);
      request.id = id;
      ++remote_requests_;
      ++remote_accesses_[id].requests;
      send_to_rank(warp.block, rank, request, departure, issue.now);
    }
  }
  finish_remote_request(id, issue.now);
}

/// Data travels in sectors. The lanes of an st.async signal the mbarrier of the first.
ClusterMessage AsyncUnits::request_to_block(const Issue& issue, std::span<const LaneAddresses> sets,
                                            LaneMask lanes) const {
  const Decoded& decoded = issue.decoded;
  LaneAddresses addresses = sets[0];
  addresses.mask = lanes;
  PatternCache& patterns = wiring_.patterns;
  patterns.select_kernel(issue.warp.kernel->serial);
  const BankCost cost = patterns.shared(addresses, decoded.bytes, decoded.bank_access);
  issue.counts[InstructionCount::Wavefronts] += cost.wavefronts;
  issue.counts[InstructionCount::IdealWavefronts] += cost.ideal_wavefronts;
  const Footprint& footprint = patterns.global(addresses, decoded.bytes).footprint;
  const std::uint32_t bytes = footprint.sectors * kSectorBytes;
  const auto lines = static_cast<std::uint32_t>(footprint.lines.size());
  ClusterMessage request{.reply = MessageKind::AccessDone,
                         .bytes = changes_data(decoded.request) ? bytes : 0,
                         .headers = decoded.request == RequestKind::Write ? 0 : lines,
                         .reply_bytes = returns_data(decoded.request) ? bytes : 0,
                         .wavefronts = cost.cycles};
  if (sets.size() > 1) {
    request.mbarrier = offset_of(sets[1][lowest_bit(lanes)]);
    request.action = completion_of(count_bits(lanes) * decoded.bytes);
  }
  return request;
}

void AsyncUnits::finish_remote_request(std::uint32_t id, Cycle now) {
  if (--remote_accesses_[id].requests == 0) {
    const AccessOrigin origin = remote_accesses_[id].origin;
    remote_accesses_.release(id);
    core_.finished(origin, now + warps_[origin.warp].kernel->code[origin.instruction].latency, now);
  }
}

void AsyncUnits::act_on_mbarrier(const Warp& warp, ClusterAddress address,
                                 const MbarrierAction& action, Cycle when, Cycle now) {
  const unsigned own_rank = blocks_[warp.block].rank;
  const unsigned rank = rank_of(address, own_rank);
  if (rank == own_rank) {
    act_on_own_mbarrier(warp.block, offset_of(address), action, when, now);
  } else {
    send_to_rank(warp.block, rank, {.mbarrier = offset_of(address), .action = action}, when, now);
  }
}

void AsyncUnits::send_to_block(const Tma::Copy& copy, Tma::CopyId id, std::uint32_t bytes,
                               Cycle now) {
  const std::uint16_t slot = warps_[copy.origin.warp].block;
  send_to_rank(slot, rank_of(copy.arguments.address, blocks_[slot].rank),
               {.reply = MessageKind::CopyDone,
                .id = id,
                .bytes = bytes,
                .tma_bytes = bytes,
                .mbarrier = offset_of(copy.arguments.mbarrier),
                .action = completion_of(bytes)},
               now, now);
}

/// The GPC's port from the L2 gives multicast data to all of its SMs at once. These messages stand
/// for that, so they take nothing of the switch.
void AsyncUnits::multicast(const Tma::Copy& copy, std::uint32_t bytes, Cycle now) {
  const std::uint16_t slot = warps_[copy.origin.warp].block;
  for (const unsigned rank : SetBits(copy.arguments.multicast)) {
    if (rank != blocks_[slot].rank) {
      account(copy.origin.launch).machine[MachineCount::TmaMulticastBytes] += bytes;
      send_to_rank(slot, rank, {.tma_bytes = bytes}, now, now);
    }
  }
}

/// Counts a load's bytes at the mbarrier of each block that has got them.
void AsyncUnits::complete_load(const Tma::Copy& copy, Cycle when, Cycle now) {
  const Warp& warp = warps_[copy.origin.warp];
  const BulkCopy& load = copy.arguments;
  if (load.multicast == 0) {
    act_on_mbarrier(warp, load.mbarrier, completion_of(copy.bytes), when, now);
  }
  for (const unsigned rank : SetBits(load.multicast)) {
    act_on_mbarrier(warp, cluster_address(load.mbarrier, rank, blocks_[warp.block].rank),
                    completion_of(copy.bytes), when, now);
  }
}

/// Tells every block of the cluster if this warp was the last of its own block to arrive.
void AsyncUnits::announce_cluster_phases(const Warp& warp, Cycle now) {
  const Launch& launch = *warp.kernel->launch;
  if (!launch.has_cluster_barrier) {
    return;
  }
  const Block& block = blocks_[warp.block];
  std::uint32_t phases = ClusterBarrier::kExited;
  for (const std::uint16_t each : block.warps) {
    phases = std::min(phases, warps_[each].async.cluster_phases);
  }
  if (phases == block.barrier.phases_of(block.rank)) {
    return;
  }
  for (unsigned rank = 0; rank < launch.kernel.info().cluster.volume(); ++rank) {
    send_to_rank(warp.block, rank, {.kind = MessageKind::BarrierPhases, .id = phases}, now, now);
  }
}

}  // namespace gpusim
