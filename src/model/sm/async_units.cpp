#include "sm/async_units.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sm/async_rules.hpp"
#include "trace/kernel_walk.hpp"

namespace gpusim {
namespace {

/// setmaxnreg counts in steps of this many.
constexpr std::uint32_t kRegisterStep = 8;

}  // namespace

AsyncUnits::AsyncUnits(const GpuConfig& gpu, const Wiring& wiring)
    : gpu_(gpu),
      wiring_(wiring),
      tma_(gpu, wiring.sm, wiring.load_store.l1(), *this),
      messages_(wiring.sm.sm, 1) {}

void AsyncUnits::reset() {
  tma_.reset();
  mbarrier_unit_ = {};
  next_product_end_ = kNever;
  tensor_cores_.assign(gpu_.sm.schedulers, {});
}

void AsyncUnits::start_block(std::span<const std::uint16_t> warps, const SmCommand& command) {
  const Warp& first = warps_[warps.front()];
  blocks_.resize(std::max<std::size_t>(blocks_.size(), first.block + 1));
  blocks_[first.block] = {.cluster = command.cluster,
                          .rank = command.rank,
                          .launch = command.launch,
                          .warps = warps,
                          .barrier = ClusterBarrier(command.cluster)};
  const std::uint32_t registers =
      round_up(first.kernel->launch->kernel.info().registers_per_thread, kRegisterStep);
  for (const std::uint16_t warp : warps) {
    warps_[warp].async = {.registers = registers};
  }
}

void AsyncUnits::end_warp(Warp& warp, Cycle now) {
  blocks_[warp.block].free_registers += std::exchange(warp.async.registers, 0);
  warp.async.cluster_phases = ClusterBarrier::kExited;
  warp.async.warpgroup_syncs = ClusterBarrier::kExited;
  announce_cluster_phases(warp, now);
  resume_warps(now);
}

void AsyncUnits::step(Cycle now) {
  const bool has_messages = clock_.own(messages_.first_arrival()) <= now;
  if (has_messages) {
    take_messages(now);
  }
  const std::size_t copies = tma_.queued();
  tma_.step(now);
  const bool ends_products = next_product_end_ <= now;
  if (ends_products) {
    end_products(now);
  }
  if (has_messages || ends_products || tma_.queued() < copies) {
    resume_warps(now);
  }
}

void AsyncUnits::take_messages(Cycle now) {
  while (clock_.own(messages_.first_arrival()) <= now) {
    const ClusterMessage message = messages_.take();
    receive_from_block(message, now);
    --account(message.launch).in_flight;
  }
}

Cycle AsyncUnits::wake() const {
  return std::min({clock_.own(messages_.first_arrival()), tma_.wake(), next_product_end_});
}

void AsyncUnits::execute(const Issue& issue, std::span<const LaneAddresses> sets) {
  if (!sets.empty() && sets[0].mask == 0) {
    return;
  }
  // A stream's numbers are not checked as they are read, and these ones index tables.
  check_arguments(issue.warp.kernel->launch->kernel, issue.origin.instruction, sets);
  switch (issue.decoded.route) {
    case Route::BulkCopy:
      start_bulk_copy(issue, unpack_bulk_copy(sets[0]));
      break;
    case Route::PrefetchTensorMap:
      issue.warp.kernel->maps_prefetched = std::min(issue.warp.kernel->maps_prefetched, issue.now);
      break;
    case Route::WarpgroupSync:
      ++issue.warp.async.warpgroup_syncs;
      break;
    case Route::Wgmma:
      start_product(issue, unpack_warpgroup_mma(sets[0]));
      break;
    case Route::Mbarrier:
      access_mbarriers(issue, sets[0], sets[1]);
      break;
    case Route::RemoteShared:
      access_other_blocks(issue, sets);
      break;
    case Route::ClusterArrive:
      ++issue.warp.async.cluster_phases;
      announce_cluster_phases(issue.warp, issue.now);
      break;
    default:
      break;
  }
}

void AsyncUnits::suspend(Warp& warp, Cycle now) {
  warp.state = Warp::State::Suspended;
  suspended_.push_back(warp.index);
  resume_warps(now);
}

/// Whether what the warp's last instruction waits for has happened. If so, the warp has it: a
/// setmaxnreg has taken its registers.
bool AsyncUnits::try_to_go_on(Warp& warp, Cycle now) {
  const Decoded& decoded = warp.kernel->code[warp.last_instruction];
  if (!is_satisfied(warp, decoded)) {
    return false;
  }
  if (decoded.route == Route::ResizeRegisters) {
    blocks_[warp.block].free_registers += warp.async.registers;
    blocks_[warp.block].free_registers -= decoded.registers;
    warp.async.registers = decoded.registers;
  }
  warp.wait.extend(now + decoded.hold_cycles, decoded.waited_for_as, warp.last_instruction);
  return true;
}

bool AsyncUnits::is_satisfied(const Warp& warp, const Decoded& decoded) const {
  const Block& block = blocks_[warp.block];
  switch (decoded.route) {
    case Route::BulkCopy:
      return tma_.queued() <= gpu_.tma.queue;
    case Route::WarpgroupSync:
      return std::ranges::all_of(warpgroup_of(warp), [&](std::uint16_t each) {
        return warps_[each].async.warpgroup_syncs >= warp.async.warpgroup_syncs;
      });
    case Route::Wgmma:
      return tensor_cores_[warp.scheduler].size() <= gpu_.wgmma.queue;
    case Route::WaitForWgmma:
      return warp.async.product_groups <= decoded.pending_groups;
    case Route::Mbarrier:
      return warp.async.blocking_waits == 0;
    case Route::RemoteShared:
      return remote_requests_ <= gpu_.cluster.requests;
    case Route::ClusterWait:
      return block.barrier.ended_phases() >= warp.async.cluster_phases;
    case Route::ResizeRegisters:
      return decoded.registers <= warp.async.registers + block.free_registers;
    default:
      return true;
  }
}

std::span<const std::uint16_t> AsyncUnits::warpgroup_of(const Warp& warp) const {
  const auto rest = blocks_[warp.block].warps.subspan(warp.index_in_block -
                                                      warp.index_in_block % kWarpgroupWarps);
  return rest.first(std::min<std::size_t>(rest.size(), kWarpgroupWarps));
}

void AsyncUnits::resume_warps(Cycle now) {
  // A warp that goes on may exit and so resume others, which changes the list.
  for (std::size_t place = 0; place < suspended_.size();) {
    Warp& warp = warps_[suspended_[place]];
    if (!try_to_go_on(warp, now)) {
      ++place;
      continue;
    }
    suspended_.erase(suspended_.begin() + static_cast<std::ptrdiff_t>(place));
    core_.go_on(warp, now);
    place = 0;
  }
}

AccessOrigin AsyncUnits::start_work(const Issue& issue) {
  ++issue.warp.async.work;
  return issue.origin;
}

void AsyncUnits::end_work(const AccessOrigin& origin, Cycle when, Stall reason, Cycle now) {
  Warp& warp = warps_[origin.warp];
  --warp.async.work;
  core_.async_work_ended(warp, {when, origin.instruction, reason}, now);
}

/// The four tensor cores work in step, so a product takes as long as its arithmetic or as all four
/// warps' operands, whichever is longer.
void AsyncUnits::start_product(const Issue& issue, const WarpgroupMma& product) {
  const std::uint32_t bytes = operand_bytes(issue.decoded, product);
  const auto wavefronts = static_cast<Cycle>(std::ceil(bytes / gpu_.wgmma.shared_bandwidth));
  const Cycle cycles = std::max<Cycle>(issue.decoded.pipe_cycles, wavefronts);
  WgmmaUnit& tensor_core = tensor_cores_[issue.warp.scheduler];
  tensor_core.push({start_work(issue), product.commits}, cycles, gpu_.wgmma.latency, issue.now);
  next_product_end_ = std::min(next_product_end_, tensor_core.next_end());
  const bool leads = issue.warp.index_in_block % kWarpgroupWarps == 0;
  const Cycle end = tensor_core.busy_until();
  data_path_.serve_product(issue.account, wavefronts, leads, end - cycles, end);
  issue.warp.async.product_groups += product.commits ? 1 : 0;
  ++issue.account.machine[MachineCount::WgmmaProducts];
  issue.account.machine[MachineCount::WgmmaOperandBytes] += bytes / kWarpgroupWarps;
}

void AsyncUnits::end_products(Cycle now) {
  next_product_end_ = kNever;
  for (WgmmaUnit& tensor_core : tensor_cores_) {
    while (tensor_core.next_end() <= now) {
      const WgmmaUnit::Product product = tensor_core.take();
      warps_[product.origin.warp].async.product_groups -= product.commits ? 1 : 0;
      end_work(product.origin, now, Stall::Wgmma, now);
    }
    next_product_end_ = std::min(next_product_end_, tensor_core.next_end());
  }
}

void AsyncUnits::start_bulk_copy(const Issue& issue, const BulkCopy& arguments) {
  using enum BulkCopy::Kind;
  Residency& kernel = *issue.warp.kernel;
  Tma::Copy copy{.arguments = arguments,
                 .origin = start_work(issue),
                 .earliest = issue.now + gpu_.tma.latency};
  copy.bytes = arguments.moved_bytes(kernel.launch->kernel.tensor_maps());
  if (arguments.map) {
    copy.map = &kernel.launch->kernel.tensor_maps()[*arguments.map];
    copy.earliest = std::max(copy.earliest, fetch_tensor_map(kernel, *arguments.map, issue.now));
  }
  if (arguments.kind != ClusterStore && arguments.kind != ClusterReduce) {
    copy.earliest = wiring_.load_store.translate(copy.earliest);
  }
  if (arguments.kind == Store || arguments.kind == Reduce) {
    copy.origin.copy_group = issue.warp.copies.start_copy();
  }
  ++issue.counts[InstructionCount::Requests];
  ++issue.account.machine[MachineCount::TmaCopies];
  tma_.push(copy);
}

/// Returns when the TMA has the map. The trace does not say which map a prefetch is for, so the
/// kernel's first stands for all.
Cycle AsyncUnits::fetch_tensor_map(Residency& kernel, std::uint32_t map, Cycle now) const {
  const Cycle fetched = std::min(now, kernel.maps_prefetched) + gpu_.tma.map_latency;
  return kernel.maps_fetched.try_emplace(map, fetched).first->second;
}

void AsyncUnits::bulk_data_arrived(Tma::CopyId copy, SectorMask sectors, Cycle now) {
  tma_.piece_done(copy, static_cast<std::uint32_t>(bytes_of(sectors)), now);
}

void AsyncUnits::copied(const Tma::Copy& copy, Cycle when, Cycle now) {
  using enum BulkCopy::Kind;
  Warp& warp = warps_[copy.origin.warp];
  const BulkCopy::Kind kind = copy.arguments.kind;
  if (kind == Load) {
    complete_load(copy, when, now);
  } else if (kind == Store || kind == Reduce) {
    warp.copies.finish_copy(copy.origin.copy_group,
                            {when + gpu_.tma.store_latency, copy.origin.instruction, Stall::Tma});
  }
  end_work(copy.origin, when, Stall::Tma, now);
  resume_warps(now);
}

void AsyncUnits::access_mbarriers(const Issue& issue, const LaneAddresses& addresses,
                                  const LaneAddresses& actions) {
  using enum MbarrierAction::Kind;
  Warp& warp = issue.warp;
  // It follows the warp's earlier accesses to shared memory, whose data an arrival releases.
  const Cycle start = std::max(mbarrier_unit_.reserve(issue.now, gpu_.mbarrier.interval),
                               data_path_.free_for(warp.index));
  const Cycle done = start + issue.decoded.latency;
  core_.scoreboard_of(warp).publish_results(issue.decoded, {done, issue.origin.instruction});
  for_each_action(addresses, actions, [&](ClusterAddress address, const MbarrierAction& action) {
    if (action.kind == Wait) {
      wait_at_mbarrier(issue, offset_of(address), action.count, done);
    } else if (action.kind == ArriveAfterCopies && warp.async.cp_async_copies > 0) {
      deferred_arrivals_.push_back({start_work(issue), address, action, warp.async.copy_epoch++,
                                    warp.async.cp_async_copies});
    } else if (action.kind != Test) {
      act_on_mbarrier(warp, address, action, start, issue.now);
    }
  });
}

/// Captured code waits for the result of its try-wait, and may do other work first. Any other trace
/// shows no such dependence, so its warp stops at once.
void AsyncUnits::wait_at_mbarrier(const Issue& issue, std::uint32_t offset, std::uint32_t parity,
                                  Cycle done) {
  Warp& warp = issue.warp;
  Mbarriers::Mbarrier& mbarrier = blocks_[warp.block].mbarriers.at(offset);
  const AccessOrigin origin = start_work(issue);
  core_.scoreboard_of(warp).start_load(issue.decoded);
  warp.async.blocking_waits += issue.decoded.blocks ? 1 : 0;
  ++issue.account.machine[MachineCount::MbarrierWaits];
  const bool passed = mbarrier.has_passed(parity);
  if (passed && mbarrier.phase_start <= issue.now) {
    end_wait(origin, done, issue.now);
    return;
  }
  ++issue.account.machine[MachineCount::MbarrierBlockedWaits];
  if (passed) {
    end_wait(origin, std::max(done, mbarrier.phase_start + gpu_.mbarrier.wake_latency), issue.now);
  } else {
    mbarrier.waiters.push_back(origin);
  }
}

void AsyncUnits::end_wait(const AccessOrigin& origin, Cycle when, Cycle now) {
  Warp& warp = warps_[origin.warp];
  const Decoded& decoded = warp.kernel->code[origin.instruction];
  core_.scoreboard_of(warp).finish_load(decoded, {when, origin.instruction});
  if (decoded.blocks) {
    --warp.async.blocking_waits;
    warp.wait.extend(when, Stall::Mbarrier, origin.instruction);
  }
  end_work(origin, when, Stall::Mbarrier, now);
}

/// The caller must resume the warps afterwards.
void AsyncUnits::act_on_own_mbarrier(std::uint16_t block, std::uint32_t offset,
                                     const MbarrierAction& action, Cycle when, Cycle now) {
  Mbarriers::Mbarrier& mbarrier = blocks_[block].mbarriers.at(offset);
  if (action.kind != MbarrierAction::Kind::Init) {
    account(blocks_[block].launch).machine[MachineCount::MbarrierArrivals] += action.count;
  }
  const std::vector<AccessOrigin> released = Mbarriers::apply(mbarrier, action, when);
  const Cycle woken = mbarrier.phase_start + gpu_.mbarrier.wake_latency;
  for (const AccessOrigin& waiter : released) {
    end_wait(waiter, woken, now);
  }
}

/// Makes the arrivals that waited for this cp.async and the ones before it.
void AsyncUnits::make_deferred_arrivals(const AccessOrigin& copy, Cycle ready, Cycle now) {
  for (auto arrival = deferred_arrivals_.begin(); arrival != deferred_arrivals_.end();) {
    const bool is_earlier = static_cast<std::int8_t>(arrival->epoch - copy.copy_epoch) >= 0;
    if (arrival->origin.warp != copy.warp || !is_earlier || --arrival->copies > 0) {
      ++arrival;
      continue;
    }
    const DeferredArrival due = *arrival;
    arrival = deferred_arrivals_.erase(arrival);
    act_on_mbarrier(warps_[copy.warp], due.address, due.action, ready, now);
    end_work(due.origin, ready, Stall::Mbarrier, now);
  }
  resume_warps(now);
}

void AsyncUnits::add_usage(const Account& account, ResourceUsage& usage) const {
  usage[Resource::Tma].add(kSmClock.cycles(tma_.busy(account)));
}

}  // namespace gpusim
