// What the command processor does in a sampled run. Work that is not simulated only takes its
// estimated time, so everything that depends on it follows as it does in an exact run.
#include <algorithm>

#include "device/command_processor.hpp"
#include "device/sampling/sampler.hpp"

namespace gpusim {

/// Returns false if the kernel is to be simulated.
bool CommandProcessor::admit_stand_in(TaskId task) {
  Sampler* const sampler = launches_->sampler();
  if (sampler == nullptr) {
    return false;
  }
  TaskState& state = states_[task];
  state.stand_in = sampler->admit({.task = task,
                                   .kernel = work_of(task).kernel,
                                   .now = cycle(),
                                   .launch_cycles = static_cast<Cycle>(state.launch_cost),
                                   .queued = state.queued,
                                   .programmatic = tasks_[task].primary.has_value(),
                                   .has_dependent = dependences_.dependent_of(task).has_value()});
  if (state.stand_in && state.primary_ended) {
    run_stand_in(task, static_cast<double>(cycle()));
  }
  return state.stand_in.has_value();
}

void CommandProcessor::run_stand_in(TaskId task, double start) {
  TaskState& state = states_[task];
  const StandIn times = state.stand_in.value_or(StandIn{});
  const double end = start + times.after_resuming;
  ++stand_ins_;
  state.span.start = end - times.active - state.launch_cost;
  if (dependences_.dependent_of(task)) {
    dependences_.trigger(task, end - times.after_triggering);
  }
  timers_.push({end, Timer::Kind::End, task});
}

void CommandProcessor::end_stand_in(TaskId task, double time) {
  --stand_ins_;
  end_on_sms(task, time);
}

double CommandProcessor::skipped_cycles(TaskId task) const {
  const Sampler* const sampler = launches_->sampler();
  return sampler != nullptr ? sampler->skipped_cycles(task) : 0;
}

void CommandProcessor::tell_sampler_of_end(TaskId task, double time) const {
  Sampler* const sampler = launches_->sampler();
  if (sampler == nullptr) {
    return;
  }
  const TaskState& state = states_[task];
  const double active = time - state.span.start - state.launch_cost;
  const StandIn times{active, std::clamp(time - state.resumed, 0.0, active),
                      std::clamp(time - state.triggered, 0.0, active)};
  sampler->ended(task, static_cast<Cycle>(time),
                 state.primary_ended ? std::optional(times) : std::nullopt);
}

}  // namespace gpusim
