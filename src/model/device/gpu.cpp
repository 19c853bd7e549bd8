#include "device/gpu.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace gpusim {
namespace {

constexpr std::uint64_t kWindowsBetweenReports = 64;

}  // namespace

Gpu::Gpu(const GpuConfig& config, const HostOptions& host)
    : config_(config),
      parts_(host.threads),
      memory_(config_, parts_),
      copy_engine_(parts_.add<CopyEngine>({Phase::Endpoints}, config_, memory_.crossbar())),
      command_processor_(parts_.add<CommandProcessor>(
          {Phase::Requests, kSmClock.ticks(config.launch.latency)}, config_, copy_engine_)) {
  for (std::uint32_t index = 0; index < host.threads; ++index) {
    scratch_.emplace_back(config_);
  }
  BlockScheduler& block_scheduler = command_processor_.block_scheduler();
  for (std::uint32_t index = 0; index < config_.sm.count; ++index) {
    Sm& sm = parts_.add<Sm>(
        {Phase::Endpoints}, config_,
        Sm::Wiring{static_cast<std::uint16_t>(index), memory_.crossbar(), launch_table_,
                   block_scheduler.block_ends(), block_scheduler.notices(),
                   scratch_[parts_.next_group(Phase::Endpoints).index]});
    memory_.connect(sm.replies());
    block_scheduler.connect_sm(sm.commands());
    sms_.push_back(&sm);
  }
  memory_.connect(copy_engine_.replies());
  const Time window = std::min(
      {memory_.longest_window(), 2 * kSmClock.ticks(config_.launch.latency), host.longest_window});
  loop_.emplace(parts_, window, host.stepping);
}

Schedule Gpu::run(std::span<const Task> tasks, const LaunchOptions& options,
                  const OnProgress& on_progress) {
  if (std::exchange(used_, true)) {
    for (const std::unique_ptr<GpuPart>& part : parts_.parts()) {
      part->reset();
    }
  }
  Launches launches({config_, parts_, sms_, launch_table_, kernels_launched_}, options);
  command_processor_.load(tasks, launches);
  std::uint64_t windows = 0;
  loop_->run([&](Time now) {
    launches.report_finished(now);
    if (++windows % kWindowsBetweenReports == 0) {
      on_progress(launches.instructions_issued());
    }
  });
  if (!command_processor_.finished() || !launches.empty()) {
    throw std::logic_error("the simulation stopped with work still to do");
  }
  Schedule schedule{.link = command_processor_.link_samples()};
  for (TaskId task = 0; task < tasks.size(); ++task) {
    schedule.tasks.push_back(command_processor_.span_of(task));
  }
  return schedule;
}

}  // namespace gpusim
