// One instruction's life in an SM: it is fetched, scheduled for when the scoreboard says that its
// operands will be ready, issued, and executed. The cycles for which its warp stalled are counted
// as one interval, when it issues.
#include <utility>

#include "sm/sm.hpp"

namespace gpusim {

Cycle Sm::run(Cycle first, Cycle end) {
  host_prefetch_for_replies(end);
  const Cycle next = step_optimized(first, end, [this](Cycle now) { return step(now); });
  return std::min(next,
                  own_clock_.reference(load_store_.send_requests_before(own_clock_.own(end))));
}

Cycle Sm::step(Cycle reference) {
  const Cycle now = own_clock_.own(reference);
  if (own_clock_.skips(reference)) [[unlikely]] {
    return reference + 1;
  }
  while (commands_.has_arrived(reference)) {
    obey(commands_.take(), now);
  }
  const Cycle next = std::max(step_own_cycle(now), now + 1);
  return std::min(commands_.first_arrival(), own_clock_.reference(next));
}

Cycle Sm::step_own_cycle(Cycle now) {
  const bool every_cycle = group().every_cycle;
  const bool reviews_clock = own_clock_.next_review() <= now;
  if (reviews_clock) [[unlikely]] {
    // The requests that have left did so at the old rate, and replies come at the new one.
    load_store_.send_requests_before(now);
    own_clock_.review(now);
  }
  if (load_store_.wake() <= now || reviews_clock || every_cycle) {
    load_store_.step(now);
  }
  if (runs_async_) {
    async_.step(now);
  }
  if (wake_ups_.any_due(now) || every_cycle) {
    const std::uint32_t all = (1U << scheduler_count_) - 1;
    run_schedulers(wake_ups_.take(now) | (every_cycle ? all : 0), now);
  }
  return std::min({own_clock_.next_review(), load_store_.wake(), wake_ups_.first_after(now),
                   runs_async_ ? async_.wake() : kNever});
}

/// The schedulers go first in rotation, so that none always wins the queues that they share.
void Sm::run_schedulers(std::uint32_t due, Cycle now) {
  const unsigned count = scheduler_count_;
  for_each_bit_from(static_cast<unsigned>(now) % count, due, [&](unsigned index) {
    SubCore& sub_core = sub_cores_[index];
    const unsigned picked = sub_core.scheduler.pick(now);
    if (picked != WarpScheduler::kNoWarp) {
      Warp& warp = warps_[picked * count + index];
      if (sub_core.scheduler.has_policy()) [[unlikely]] {
        credit_policies(*warp.kernel->account);
      }
      issue(warp, sub_core, now);
    }
    sub_core.scheduler.sleep(now);
  });
}

void Sm::issue(Warp& warp, SubCore& sub_core, Cycle now) {
  const std::uint32_t instruction = warp.stream.instruction();
  const LaneMask mask = warp.stream.mask();
  const Decoded& decoded = warp.kernel->code[instruction];
  Account& account = *warp.kernel->account;
  const Issue issue{
      warp, sub_core, decoded, instruction, account, account.instructions[instruction], now};

  account_issue(issue);
  ++issue.counts[InstructionCount::Executions];
  issue.counts[InstructionCount::ActiveLanes] += count_bits(mask);
  sub_core.issued().add(account, 1);
  sub_core.scheduler.yield(decoded.yield);
  warp.last_instruction = instruction;
  warp.wait = {now + decoded.stall, instruction, Stall::Arithmetic};

  execute(issue, mask);
  warp.stream.advance(*warp.kernel->reader);
  if (decoded.route == Route::Barrier && mask != 0) {
    arrive_at_barrier(warp, decoded.barrier, now);
    if (decoded.barrier.waits) {
      return;
    }
  } else if (is_async(decoded.route) && mask != 0) [[unlikely]] {
    async_.suspend(warp, now);
    return;
  }
  fetch(warp, now);
}

void Sm::account_wait(Warp& warp, Cycle until) {
  const Cycle cycles = std::max<Cycle>(0, until - warp.accounted_until);
  Account& account = *warp.kernel->account;
  account.stalls[warp.wait.reason] += cycles;
  account.instructions[warp.wait.blamed][InstructionCount::WarpCycles] += cycles;
}

void Sm::account_issue(const Issue& issue) {
  Warp& warp = issue.warp;
  account_wait(warp, warp.wait.until);
  const Cycle late = issue.now - warp.wait.until;
  const Cycle pipe_free = issue.sub_core.scheduler.pipes().free_at(issue.decoded.pipe);
  const Cycle for_pipe = std::clamp<Cycle>(pipe_free - warp.wait.until, 0, late);
  Counts<Stall>& stalls = issue.account.stalls;
  stalls[issue.decoded.pipe_stall] += for_pipe;
  stalls[Stall::NotSelected] += late - for_pipe;
  ++stalls[Stall::Issuing];
  issue.counts[InstructionCount::WarpCycles] += late + 1;
  warp.accounted_until = issue.now + 1;
}

void Sm::execute(const Issue& issue, LaneMask mask) {
  const Decoded& decoded = issue.decoded;
  HostScratch& scratch = wiring_.scratch;
  for (unsigned set = 0; set < decoded.address_sets; ++set) {
    scratch.sets[set] = issue.warp.stream.read_addresses(scratch.lanes[set]);
  }
  switch (decoded.route) {
    case Route::Tensor:
      load_tensor_core(issue);
      [[fallthrough]];
    case Route::Arithmetic:
      execute_arithmetic(issue);
      break;
    case Route::Branch:
      if (mask != 0) {
        issue.warp.wait.extend(issue.now + decoded.stall + decoded.latency, Stall::Branch,
                               issue.instruction);
      }
      break;
    case Route::CommitGroup:
      if (mask != 0) {
        issue.warp.copies.commit();
      }
      break;
    case Route::LaunchDependents:
      if (mask != 0) {
        trigger(issue.warp, issue.now);
      }
      break;
    case Route::Barrier:
    case Route::Fence:
    case Route::WaitGroup:
    case Route::WaitForPrimary:
      break;
    case Route::Shuffle:
    case Route::Shared:
    case Route::Constant:
    case Route::Memory:
      execute_access(issue, mask, std::span(scratch.sets).first(decoded.address_sets));
      break;
    default:
      execute_async(issue, mask, std::span(scratch.sets).first(decoded.address_sets));
  }
}

void Sm::execute_arithmetic(const Issue& issue) {
  const Decoded& decoded = issue.decoded;
  SubCore& sub_core = issue.sub_core;
  const auto [conflict, reused] =
      sub_core.registers.read(decoded, issue.warp.index_in_scheduler, issue.now);
  sub_core.bank_reads().add(issue.account, decoded.reads.size() - reused);
  issue.account.machine[MachineCount::RegisterReuseHits] += reused;
  if (conflict > 0) {
    sub_core.scheduler.stall_until(issue.now + 1 + conflict);
    issue.counts[InstructionCount::RegisterConflicts] += conflict;
  }
  sub_core.busy(decoded.pipe).add(issue.account, decoded.pipe_cycles);
  sub_core.scheduler.pipes().occupy(
      decoded.pipe,
      issue.now < sub_core.products_end ? decoded.pipe_cycles_beside_wgmma : decoded.pipe_cycles,
      issue.now);
  scoreboard_of(issue.warp)
      .publish_results(decoded, {issue.now + decoded.latency, issue.instruction});
  publish_operands_read(issue, issue.now);
}

void Sm::execute_async(const Issue& issue, LaneMask mask, std::span<const LaneAddresses> sets) {
  publish_operands_read(issue, issue.now);
  if (mask == 0) {
    return;
  }
  async_.execute(
      {issue.warp, issue.decoded, origin_of(issue), issue.account, issue.counts, issue.now}, sets);
  if (issue.decoded.route == Route::Wgmma) {
    load_tensor_core(issue);
    issue.sub_core.busy(Pipe::Tensor).add(issue.account, issue.decoded.pipe_cycles);
    issue.sub_core.products_end = async_.products_end(issue.warp.scheduler);
  }
}

void Sm::load_tensor_core(const Issue& issue) {
  own_clock_.load(issue.decoded.tensor_load, issue.warp.kernel->launch->share_of_sms, issue.now);
}

void Sm::execute_access(const Issue& issue, LaneMask mask, std::span<const LaneAddresses> sets) {
  if (mask == 0) {
    skip_access(issue);
    return;
  }
  const Decoded& decoded = issue.decoded;
  wiring_.scratch.patterns.select_kernel(issue.warp.kernel->serial);
  const LaneAddresses* addresses = sets.empty() ? nullptr : sets.data();
  if (decoded.route == Route::Memory) {
    start_memory_access(issue, addresses, sets.size() > 1 ? &sets[1] : nullptr);
    return;
  }
  Service service;
  if (decoded.route == Route::Constant) {
    service = constants_.load(decoded, addresses, *issue.warp.kernel, issue.now, issue.counts);
  } else if (decoded.route == Route::Shared) {
    service = shared_memory_.access(decoded, issue.account, issue.warp.index, addresses, issue.now,
                                    issue.counts);
  } else {
    service = data_path_.serve(issue.account, issue.warp.index, 1, 0, issue.now);
    service.ready += decoded.latency;
  }
  // The wait for the scheduler's MIO port overlaps the wait for the unit itself.
  const Cycle delay = std::max<Cycle>(0, send_operands(issue) - service.start);
  complete_on_chip(issue, {service.start + delay, service.ready + delay});
  publish_operands_read(issue, service.start + delay);
}

/// An access with no active lane makes no traffic, but it takes a pass, and its readers wait.
void Sm::skip_access(const Issue& issue) {
  if (issue.decoded.route == Route::Constant) {
    complete_on_chip(issue, constants_.skip(*issue.warp.kernel, issue.now));
    return;
  }
  const Cycle start = data_path_.serve(issue.account, issue.warp.index, 1, 0, issue.now).start;
  complete_on_chip(issue, {start, start + gpu_.shared.latency});
}

/// Returns when the scheduler starts to pass the instruction's operands on.
Cycle Sm::send_operands(const Issue& issue) {
  return issue.sub_core.mio_port.reserve(issue.now, issue.decoded.mio_cycles);
}

void Sm::complete_on_chip(const Issue& issue, Service service) {
  const Decoded& decoded = issue.decoded;
  const bool constant = decoded.route == Route::Constant;
  PortQueue& queue = constant ? issue.sub_core.constant_queue : issue.sub_core.shared_queue;
  if (const Cycle room = queue.join(service.start); room > issue.now) {
    issue.sub_core.scheduler.pipes().block_until(constant ? Pipe::Constant : Pipe::Shared,
                                                 room + 1);
  }
  scoreboard_of(issue.warp).publish_results(decoded, {service.ready, issue.instruction});
  issue.warp.on_chip_done.extend(decoded.results.empty() ? service.start : service.ready,
                                 decoded.waited_for_as, issue.instruction);
}

/// Releases the dependence counter that guards the source registers. Reading them began at `start`.
void Sm::publish_operands_read(const Issue& issue, Cycle start) {
  if (issue.decoded.operands_read != Decoded::kUntracked) {
    const Cycle read = start + issue.decoded.mio_cycles + gpu_.load_store.operand_latency;
    scoreboard_of(issue.warp).publish(issue.decoded.operands_read, {read, issue.instruction});
  }
}

AccessOrigin Sm::origin_of(const Issue& issue) {
  return {issue.instruction & kInstructionMask, issue.warp.kernel->id & kLaunchMask,
          issue.warp.index};
}

void Sm::start_memory_access(const Issue& issue, const LaneAddresses* addresses,
                             const LaneAddresses* copy_destination) {
  Warp& warp = issue.warp;
  const Decoded& decoded = issue.decoded;
  AccessOrigin origin = origin_of(issue);
  if (decoded.copies) {
    origin.copy_group = warp.copies.start_copy();
    origin.copy_epoch = warp.async.copy_epoch;
    ++warp.async.cp_async_copies;
  }
  const Cycle operands_sent = send_operands(issue);
  load_store_.issue({decoded, issue.account, origin, operands_sent, addresses, copy_destination},
                    issue.now);
  publish_operands_read(issue, operands_sent);
  scoreboard_of(warp).start_load(decoded);
  ++warp.accesses;
  if (++issue.sub_core.queued(decoded.pipe) == gpu_.load_store.queue) {
    issue.sub_core.scheduler.pipes().block_until(decoded.pipe, kNever);
  }
}

/// Moves a warp on to its next instruction.
void Sm::fetch(Warp& warp, Cycle now) {
  if (warp.stream.done()) {
    end_stream(warp, now);
    return;
  }
  const std::uint32_t instruction = warp.stream.instruction();
  const Residency& kernel = *warp.kernel;
  const Decoded& decoded = kernel.code[instruction];
  host_prefetch(warp.stream.upcoming_bytes());
  if (decoded.code_line != warp.code_line) {
    warp.code_line = decoded.code_line;
    const ReadOnlyCache::Client client{
        kernel.code_number, kernel.account->machine[MachineCount::InstructionCacheMisses]};
    warp.wait.extend(instruction_cache_.fetch(decoded.code_line, client, now),
                     Stall::InstructionFetch, instruction);
  }
  if (decoded.constant_operand != Decoded::kNoConstant) {
    warp.wait.extend(constants_.fetch_operand(decoded.constant_operand, kernel, warp.wait.until),
                     Stall::Constant, instruction);
  }
  if (decoded.route == Route::Fence && warp.stream.mask() != 0) [[unlikely]] {
    warp.wait.extend(now + decoded.latency, Stall::Drain, instruction);
    warp.needs_flush = true;
  }
  schedule(warp, now);
}

/// Offers the warp to its scheduler or, if it depends on an outstanding access, puts it to sleep.
void Sm::schedule(Warp& warp, Cycle now) {
  const Decoded* const code = warp.kernel->code;
  const Decoded& decoded = code[warp.stream.instruction()];
  warp.state = Warp::State::Asleep;
  const Readiness latest = scoreboard_of(warp).ready_for(decoded);
  if (latest.in_flight() ||
      (has_precondition(decoded.route) && !precondition_holds(warp, decoded, now))) {
    return;
  }
  warp.wait.extend(latest.cycle(), code[latest.producer()].waited_for_as, latest.producer());
  warp.wait.until = std::max(warp.wait.until, now + 1);
  warp.state = Warp::State::Scheduled;
  WarpScheduler& scheduler = sub_cores_[warp.scheduler].scheduler;
  scheduler.offer(warp.index_in_scheduler, decoded, warp.wait.until, now);
}

/// Whether the accesses that a fence or a cp.async wait depends on have completed, or the
/// kernel that a programmatic dependent waits for.
bool Sm::precondition_holds(Warp& warp, const Decoded& decoded, Cycle now) {
  if (decoded.route == Route::WaitForPrimary) {
    warp.wait.extend(now + 1, Stall::PrimaryKernel, warp.stream.instruction());
    return warp.kernel->primary_ended || warp.stream.mask() == 0;
  }
  if (decoded.route == Route::Fence) {
    return fence_holds(warp, now);
  }
  if (decoded.route == Route::WaitGroup) {
    if (!warp.copies.finished(decoded.pending_groups)) {
      return false;
    }
    warp.wait.extend(warp.copies.last_finish());
  }
  return true;
}

/// Once the warp's accesses have left the SM, its fence needs a flush. An SM runs one flush at a
/// time, and the fences that come too late to join it share the next.
bool Sm::fence_holds(Warp& warp, Cycle now) {
  const std::uint32_t instruction = warp.stream.instruction();
  warp.wait.extend(now + 1, Stall::Drain, instruction);
  if (warp.accesses == 0 && std::exchange(warp.needs_flush, false)) {
    if (now > flush_start_ + gpu_.sm.fence_window || now >= flush_end_) {
      flush_start_ = std::max(now, flush_end_);
      flush_end_ = flush_start_ + gpu_.sm.fence_latency -
                   std::min(gpu_.sm.fence_latency, gpu_.sm.fence_tail);
    }
    warp.wait.extend(flush_end_, Stall::Drain, instruction);
  }
  return warp.accesses == 0 && warp.unacknowledged == 0;
}

void Sm::wake(Warp& warp, Cycle now) {
  if (warp.state == Warp::State::Asleep) {
    schedule(warp, now);
  }
}

void Sm::left_queue(unsigned warp, Pipe pipe, Cycle now) {
  SubCore& sub_core = sub_cores_[warps_[warp].scheduler];
  if (sub_core.queued(pipe)-- == gpu_.load_store.queue) {
    sub_core.scheduler.unblock(pipe, now);
  }
}

void Sm::finished(const AccessOrigin& origin, Cycle ready, Cycle now) {
  Warp& warp = warps_[origin.warp];
  const std::uint32_t instruction = origin.instruction;
  const Decoded& decoded = warp.kernel->code[instruction];
  scoreboard_of(warp).finish_load(decoded, {ready, instruction});
  if (decoded.copies) {
    warp.copies.finish_copy(origin.copy_group, {ready, instruction, Stall::GlobalMemory});
    --warp.async.cp_async_copies;
    async_.cp_async_finished(origin, ready, now);
  }
  host_prefetch(warp.stream.upcoming_bytes());
  --warp.accesses;
  if (warp.state == Warp::State::Draining) {
    const bool loads = !decoded.results.empty();
    warp.wait.extend(loads ? ready : now, loads ? decoded.waited_for_as : Stall::Drain,
                     instruction);
    retire_if_drained(warp, now);
  } else {
    wake(warp, now);
  }
}

/// A warp that has issued its last instruction keeps its block on the SM until its work has ended.
void Sm::async_work_ended(Warp& warp, const Wait& end, Cycle now) {
  if (warp.state == Warp::State::Draining) {
    warp.wait.extend(end);
    retire_if_drained(warp, now);
  } else {
    wake(warp, now);
  }
}

void Sm::write_sent(unsigned warp, unsigned launch) {
  ++residency(launch).unacknowledged;
  ++warps_[warp].unacknowledged;
}

void Sm::write_acknowledged(const Reply& reply, Cycle now) {
  Residency& kernel = residency(reply.launch);
  // A lone kernel's launch overhead covers the flush of the link between the L2's partitions.
  kernel.writes_done =
      std::max(kernel.writes_done, now + (kernel.launch->queued ? reply.backlog() : 0));
  if (--kernel.unacknowledged == 0 && std::exchange(kernel.writes_awaited, false)) {
    notify(SmNotice::Kind::WritesDone, kernel, kernel.writes_done);
  }
  if (Warp& warp = warps_[reply.warp()]; --warp.unacknowledged == 0) {
    wake(warp, now);
  }
}

}  // namespace gpusim
