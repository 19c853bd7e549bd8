#include "device/command_processor.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include "device/launch_timing.hpp"
#include "device/sampling/sampler.hpp"
#include "device/time_limit.hpp"

namespace gpusim {
namespace {

constexpr double kNoEvent = std::numeric_limits<double>::infinity();

bool starts_with_kernel(std::span<const Task> tasks) {
  const auto first = std::ranges::find_if(tasks, [](const Task& task) { return !!task.work; });
  return first != tasks.end() && first->work.value_or(Work{}).kind == Work::Kind::Kernel;
}

}  // namespace

CommandProcessor::CommandProcessor(const GpuPlacement& placement, const GpuConfig& gpu,
                                   CopyEngine& copy_engine)
    : GpuPart(placement, kSmClock),
      gpu_(gpu),
      clock_(gpu),
      copy_orders_(copy_engine.orders()),
      block_scheduler_(*this, gpu, *this),
      pieces_done_(*this, 1),
      transfers_(gpu, [this](const CopyOrder& order) { order_copy(order); }) {
  copy_engine.connect(pieces_done_);
}

void CommandProcessor::load(std::span<const Task> tasks, Launches& launches, Ending ending) {
  launches_ = &launches;
  // A first kernel's blocks start in cycle 0, so the overhead changes none of its other figures.
  program_start_ = starts_with_kernel(tasks) ? -static_cast<double>(gpu_.launch.overhead) : 0;
  now_ = program_start_;
  states_.clear();
  add_states(tasks);
  dependences_ = Dependences(tasks, program_start_, ending);
  engines_ = {};
  front_end_free_ = kLongAgo;
  block_scheduler_.reset();
  transfers_.reset();
  queue_released();
}

void CommandProcessor::extend(std::span<const Task> tasks, Time reached) {
  extended_in_ = kSmClock.cycle_at(std::max<Time>(0, reached + timing().lookahead));
  now_ = std::max(now_, std::min(next_event(), static_cast<double>(extended_in_)));
  add_states(tasks);
  dependences_.extend(tasks);
  queue_released();
  receive({});
}

void CommandProcessor::add_states(std::span<const Task> tasks) {
  const TaskId first = states_.size();
  tasks_ = tasks;
  states_.resize(tasks.size());
  for (TaskId id = first; id < tasks.size(); ++id) {
    states_[id].primary_ended = !tasks[id].primary;
  }
}

std::optional<double> CommandProcessor::end_of(TaskId task) const {
  const std::optional<double> end = dependences_.end_of(task);
  return end ? std::optional(*end - program_start_) : std::nullopt;
}

TaskSpan CommandProcessor::span_of(TaskId task) const {
  const TaskSpan& span = states_[task].span;
  return {span.start - program_start_, span.end - program_start_};
}

std::vector<LinkSample> CommandProcessor::link_samples() const {
  std::vector<LinkSample> samples;
  for (const Transfers::Rates& rates : transfers_.link_rates()) {
    samples.push_back({clock_.microseconds(rates.since - program_start_),
                       clock_.per_second(rates.to_device), clock_.per_second(rates.to_host)});
  }
  return samples;
}

const Work& CommandProcessor::work_of(TaskId task) const {
  const std::optional<Work>& work = tasks_[task].work;
  if (!work) {
    throw std::logic_error("a task with no work was started");
  }
  return *work;
}

Cycle CommandProcessor::collect(std::span<const std::uint32_t> senders) {
  return std::min({block_scheduler_.collect(senders), pieces_done_.collect(senders),
                   std::exchange(extended_in_, kNever)});
}

Cycle CommandProcessor::step(Cycle now) {
  run_events_until(now);
  while (pieces_done_.has_arrived(now) || block_scheduler_.next_event() <= now) {
    now_ = static_cast<double>(now);
    while (pieces_done_.has_arrived(now)) {
      transfers_.piece_done(pieces_done_.take());
    }
    block_scheduler_.step(now);
    queue_released();
    run_events_until(now);
  }
  const Cycle next = std::min(block_scheduler_.next_event(), pieces_done_.first_arrival());
  const double event = next_event();
  if (event == kNoEvent) {
    return next;
  }
  check_time_limit(event);
  return std::min(next, static_cast<Cycle>(std::ceil(event)));
}

/// The cycle in which the present event is handled.
Cycle CommandProcessor::cycle() const {
  return static_cast<Cycle>(std::ceil(std::max(0.0, now_)));
}

double CommandProcessor::next_event() const {
  double next = std::min(transfers_.next_event(), timers_.empty() ? kNoEvent : timers_.top().time);
  for (const EngineState& engine : engines_) {
    next = std::min(next, engine.next_start().value_or(kNoEvent));
  }
  return next;
}

void CommandProcessor::run_events_until(Cycle now) {
  for (double next = next_event(); next <= static_cast<double>(now); next = next_event()) {
    now_ = std::max(now_, next);
    while (!timers_.empty() && timers_.top().time <= now_) {
      const Timer timer = timers_.top();
      timers_.pop();
      fire(timer);
    }
    if (transfers_.next_event() <= now_) {
      for (const TaskId task : transfers_.update(now_)) {
        end_movement(task);
      }
    }
    queue_released();
    start_engines();
  }
}

void CommandProcessor::fire(const Timer& timer) {
  TaskState& state = states_[timer.task];
  switch (timer.kind) {
    case Timer::Kind::Resume:
      state.primary_ended = true;
      state.resumed = timer.time;
      if (state.stand_in) {
        run_stand_in(timer.task, timer.time);
      } else if (state.launch && !state.ended) {
        block_scheduler_.resume(*state.launch, cycle());
      }
      break;
    case Timer::Kind::LatencyEnd:
      start_movement(timer.task);
      break;
    case Timer::Kind::LaunchDue: {
      const double interval =
          clock_.cycles(timing_in(tasks_[timer.task].queue, gpu_.launch).interval);
      const double begun = pass_front_end(timer.time, interval);
      timers_.push({begun + launch_lead(timer.task), Timer::Kind::LaunchEnd, timer.task});
      break;
    }
    case Timer::Kind::LaunchEnd:
      launching_kernels_ -= work_of(timer.task).kind == Work::Kind::Kernel ? 1 : 0;
      waiting_.push_back(timer.task);
      break;
    case Timer::Kind::End:
      end_stand_in(timer.task, timer.time);
      break;
    case Timer::Kind::Retry:
      break;
  }
}

void CommandProcessor::queue_released() {
  while (const std::optional<Dependences::Released> released = dependences_.take_released()) {
    const auto& [task, before] = *released;
    if (const Work& work = work_of(task); work.kind == Work::Kind::OnEngine) {
      states_[task].host_resumed = before.host_resumed;
      engine_of(work).ready.emplace(std::max(before.end, before.ready_on(work.engine)), task);
    } else {
      plan_launch(task, before);
    }
  }
  admit_waiting();
  // A kernel that is about to start counts too, so that a transfer beside a chain of kernels does
  // not stop to drain in every gap.
  transfers_.set_beside_kernels(launching_kernels_ + stand_ins_ > 0 ||
                                block_scheduler_.runs_kernels());
}

/// Returns when the front end starts on it.
double CommandProcessor::pass_front_end(double arrival, double duration) {
  const double start = std::max(arrival, front_end_free_);
  front_end_free_ = start + duration;
  return start;
}

/// How much of a launch's cost comes after it reaches the front end. A gap holds the work on one
/// end and one launch, so neither takes more than half of it.
double CommandProcessor::launch_lead(TaskId task) const {
  const double interval = clock_.cycles(timing_in(tasks_[task].queue, gpu_.launch).interval);
  return std::floor(std::min(interval, states_[task].launch_cost / 2));
}

std::optional<double> CommandProcessor::EngineState::next_start() const {
  return busy || ready.empty() ? std::nullopt
                               : std::optional(std::max(ready.top().first, last_end));
}

void CommandProcessor::start_engines() {
  for (EngineState& engine : engines_) {
    // That can be a little before now: the news of a kernel's end takes time to get here.
    const double start = engine.next_start().value_or(kNoEvent);
    if (start > now_) {
      continue;
    }
    const TaskId task = engine.ready.top().second;
    engine.ready.pop();
    engine.busy = true;
    states_[task].span.start = start;
    const Work& work = work_of(task);
    const bool queued = start == engine.last_end && states_[task].host_resumed < start;
    const double latency = queued ? work.queued_latency : work.latency;
    timers_.push({start + latency, Timer::Kind::LatencyEnd, task});
  }
}

void CommandProcessor::start_movement(TaskId task) {
  Movement movement = work_of(task).movement;
  // A copy of what the work before it may have left in the L2 is not bound by DRAM's rate, and
  // only its requests can tell how fast it is.
  if (states_[task].queued && movement.source && movement.destination &&
      2 * movement.bytes <= gpu_.l2.size) {
    movement.most_bytes_per_cycle *= movement.dram_passes;
    movement.dram_passes = 1;
    movement.never_in_bulk = true;
  }
  const bool makes_requests = movement.source || movement.destination;
  std::optional<LaunchId>& launch = states_[task].launch;
  if (makes_requests && !launch) {
    if (launches_->full()) {
      timers_.push({now_ + 1, Timer::Kind::LatencyEnd, task});
      return;
    }
    launch = launches_->open_transfer(task);
  }
  if (Sampler* sampler = launches_->sampler()) {
    sampler->transfer_started(movement);
  }
  transfers_.start(task, movement, makes_requests ? launch : std::nullopt);
}

void CommandProcessor::order_copy(const CopyOrder& order) {
  ++account(order.launch).in_flight;
  copy_orders_.post(group(), 0, kSmClock.time_of(cycle() + gpu_.launch.latency), order);
}

void CommandProcessor::end_movement(TaskId task) {
  const Work& work = work_of(task);
  if (const std::optional<LaunchId> launch = states_[task].launch) {
    launches_->end(*launch, cycle());
    if (work.kind == Work::Kind::OnSms) {
      block_scheduler_.end_transfer(*launch, cycle());
    }
  }
  if (work.kind == Work::Kind::OnSms) {
    end_on_sms(task, now_);
    return;
  }
  states_[task].span.end = now_;
  engine_of(work).busy = false;
  engine_of(work).last_end = now_;
  Antecedents ending = Antecedents::ready_at(now_ + clock_.cycles(gpu_.copy.hand_over_latency));
  ending.end = now_;
  ending.engine_ready[static_cast<std::size_t>(work.engine)] = now_;
  dependences_.end(task, ending);
}

void CommandProcessor::plan_launch(TaskId task, const Antecedents& before) {
  const Work& work = work_of(task);
  const LaunchTiming timing = time_launch(work, tasks_[task].queue, before, gpu_);
  states_[task].launch_cost = timing.cost;
  states_[task].queued = timing.queued;
  timers_.push({timing.due - launch_lead(task), Timer::Kind::LaunchDue, task});
  launching_kernels_ += work.kind == Work::Kind::Kernel ? 1 : 0;
}

void CommandProcessor::admit_waiting() {
  for (; !waiting_.empty() && under_way_ < gpu_.launch.concurrent_kernels; waiting_.pop_front()) {
    if (launches_->full()) {
      timers_.push({std::floor(now_) + 1, Timer::Kind::Retry});
      return;
    }
    const TaskId task = waiting_.front();
    ++under_way_;
    if (work_of(task).kind != Work::Kind::Kernel) {
      const LaunchId launch = launches_->open_transfer(task);
      states_[task].launch = launch;
      block_scheduler_.submit_transfer(launch, tasks_[task].queue.priority, cycle());
    } else if (!admit_stand_in(task)) {
      admit_kernel(task);
    }
  }
}

void CommandProcessor::admit_kernel(TaskId task) {
  TaskState& state = states_[task];
  Launch& launch = launches_->open_kernel(task, work_of(task).kernel);
  launch.queued = state.queued;
  launch.has_dependent = dependences_.dependent_of(task).has_value();
  state.launch = launch.id;
  if (Sampler* sampler = launches_->sampler()) {
    sampler->opened(task, launch);
  }
  block_scheduler_.submit(launch, tasks_[task].queue.priority, state.primary_ended, cycle());
}

/// A wait for room on the SMs is no part of a task's time, as it is not in a profiler's.
void CommandProcessor::started(LaunchId launch, Cycle now) {
  const TaskId task = launches_->task_of(launch);
  TaskState& state = states_[task];
  state.span.start = static_cast<double>(now) - state.launch_cost;
  launches_->start(launch, now, static_cast<Cycle>(state.launch_cost));
  if (const Work& work = work_of(task); work.kind == Work::Kind::OnSms) {
    const double latency = state.queued ? work.queued_latency : work.latency - state.launch_cost;
    timers_.push({static_cast<double>(now) + latency, Timer::Kind::LatencyEnd, task});
  }
}

void CommandProcessor::triggered(LaunchId launch, Cycle when) {
  const TaskId task = launches_->task_of(launch);
  states_[task].triggered = static_cast<double>(when) + skipped_cycles(task);
  dependences_.trigger(task, states_[task].triggered);
}

void CommandProcessor::ended(LaunchId launch, Cycle when) {
  const TaskId task = launches_->task_of(launch);
  const double end = static_cast<double>(when) + skipped_cycles(task);
  launches_->end(launch, when);
  tell_sampler_of_end(task, end);
  if (end == static_cast<double>(when)) {
    end_on_sms(task, end);
  } else {
    ++stand_ins_;
    states_[task].launch.reset();
    timers_.push({end, Timer::Kind::End, task});
  }
}

void CommandProcessor::end_on_sms(TaskId task, double time) {
  --under_way_;
  states_[task].span.end = time;
  states_[task].ended = true;
  const std::optional<TaskId> primary = tasks_[task].primary;
  if (!primary || states_[*primary].complete) {
    complete(task, time);
  }
}

/// A programmatic dependent that never waited can end before its primary, but what follows it in
/// the stream must still follow both.
void CommandProcessor::complete(TaskId task, double time) {
  while (true) {
    states_[task].complete = true;
    const std::optional<TaskId> dependent = dependences_.dependent_of(task);
    if (!dependent && tasks_[task].queue.graph == 0) {
      const QueuedLaunchConfig& timing = gpu_.launch.stream;
      time = pass_front_end(time,
                            std::floor(clock_.cycles(std::min(timing.interval, timing.gap / 2))));
    }
    Antecedents ending = Antecedents::ready_at(time + clock_.cycles(gpu_.copy.hand_over_latency));
    ending.engine_ready[static_cast<std::size_t>(Engine::Compute)] = kLongAgo;
    ending.end = ending.queued_end = time;
    ending.queued_in = tasks_[task].queue;
    dependences_.end(task, ending);
    if (!dependent) {
      return;
    }
    task = *dependent;
    if (!states_[task].ended) {
      const double gap = clock_.cycles(timing_in(tasks_[task].queue, gpu_.launch).wait_gap);
      timers_.push({time + gap, Timer::Kind::Resume, task});
      return;
    }
    time = std::max(time, states_[task].span.end);
  }
}

}  // namespace gpusim
