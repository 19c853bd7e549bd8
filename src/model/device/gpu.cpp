#include "device/gpu.hpp"

#include <algorithm>
#include <iterator>
#include <stdexcept>

#include "device/sampling/sampler.hpp"
#include "gpusim/error.hpp"

namespace gpusim {
namespace {

constexpr std::uint64_t kWindowsBetweenReports = 64;

}  // namespace

Gpu::Gpu(const GpuConfig& config, const HostOptions& host)
    : config_(config),
      host_(host),
      parts_(host.threads),
      memory_(config_, parts_),
      copy_engine_(parts_.add<CopyEngine>({Phase::Endpoints}, config_, memory_.crossbar())),
      command_processor_(parts_.add<CommandProcessor>(
          {Phase::Requests, kSmClock.ticks(config.launch.latency)}, config_, copy_engine_)) {
  for (std::uint32_t index = 0; index < host.threads; ++index) {
    scratch_.emplace_back(config_);
  }
  BlockScheduler& block_scheduler = command_processor_.block_scheduler();
  std::vector<ClusterSwitch*> switches;
  for (std::uint32_t gpc = 0; gpc < count_gpcs(config_); ++gpc) {
    switches.push_back(&parts_.add<ClusterSwitch>({Phase::Switches, cluster_hop(config_)}, config_,
                                                  gpc, cluster_inboxes_));
  }
  for (std::uint32_t index = 0; index < config_.sm.count; ++index) {
    Sm& sm = parts_.add<Sm>(
        {Phase::Endpoints}, config_,
        Sm::Wiring{static_cast<std::uint16_t>(index), memory_.crossbar(), launch_table_,
                   block_scheduler.block_ends(), block_scheduler.notices(),
                   scratch_[parts_.next_group(Phase::Endpoints).index],
                   &switches[gpc_of(index, config_)]->messages()});
    memory_.connect(sm.replies());
    block_scheduler.connect_sm(sm.commands());
    cluster_inboxes_.push_back(&sm.cluster_messages());
    sms_.push_back(&sm);
  }
  memory_.connect(copy_engine_.replies());
  longest_window_ = std::min(
      {memory_.longest_window(), 2 * kSmClock.ticks(config_.launch.latency), host.longest_window});
  loop_.emplace(parts_, longest_window_, host.stepping);
}

void Gpu::load(std::span<const Task> tasks, const LaunchOptions& options, Ending ending) {
  if (launches_) {
    for (const std::unique_ptr<GpuPart>& part : parts_.parts()) {
      part->reset();
    }
  }
  memory_.leave_dirty(options.dirty_bytes);
  launches_ = std::make_unique<Launches>(
      Launches::Machine{config_, parts_, sms_, launch_table_, kernels_launched_}, options);
  windows_ = 0;
  if (options.sampler != nullptr) {
    options.sampler->begin(tasks);
  }
  command_processor_.load(tasks, *launches_, ending);
}

void Gpu::end_window(Time now, const OnProgress& on_progress) {
  launches_->report_finished(now);
  Sampler* const sampler = launches_->sampler();
  if (sampler != nullptr) {
    sampler->end_window({config_, *launches_, command_processor_.block_scheduler(), memory_, sms_},
                        kSmClock.cycle_of(std::max<Time>(0, now)));
  }
  // SMs are much closer to each other than to the L2, but only clusters send anything between them.
  loop_->set_lap(launches_->any_in_clusters() ? 2 * cluster_hop(config_) : kNever);
  if (host_.thread_share != nullptr) {
    loop_->set_threads(*host_.thread_share);
  }
  if (++windows_ % kWindowsBetweenReports == 0) {
    on_progress(launches_->instructions_issued() +
                (sampler != nullptr ? sampler->instructions_skipped() : 0));
  }
}

/// Nothing more can happen, and yet the program has not ended.
void Gpu::report_deadlock() const {
  std::vector<Sm::StuckBlock> blocks;
  for (const Sm* sm : sms_) {
    std::ranges::move(sm->stuck_blocks(), std::back_inserter(blocks));
  }
  if (blocks.empty()) {
    throw std::logic_error("the simulation stopped with work still to do");
  }
  throw InputError(std::ranges::min_element(blocks, {}, &Sm::StuckBlock::order)->message);
}

void Gpu::begin(std::span<const Task> tasks, const LaunchOptions& options) {
  load(tasks, options, Ending::Open);
  loop_->rewind();
}

void Gpu::extend(std::span<const Task> tasks) {
  if (Sampler* sampler = launches_->sampler()) {
    sampler->extend(tasks);
  }
  command_processor_.extend(tasks, loop_->reached());
}

double Gpu::run_until(TaskId task, const OnProgress& on_progress) {
  if (!command_processor_.end_of(task)) {
    loop_->resume([&](Time now) {
      end_window(now, on_progress);
      return !command_processor_.end_of(task);
    });
  }
  const std::optional<double> end = command_processor_.end_of(task);
  if (!end) {
    report_deadlock();
  }
  return *end;
}

Schedule Gpu::run(std::span<const Task> tasks, const LaunchOptions& options,
                  const OnProgress& on_progress) {
  load(tasks, options, Ending::Known);
  loop_->run([&](Time now) { end_window(now, on_progress); });
  if (!command_processor_.finished() || !launches_->empty()) {
    report_deadlock();
  }
  Schedule schedule{.link = command_processor_.link_samples()};
  for (TaskId task = 0; task < tasks.size(); ++task) {
    schedule.tasks.push_back(command_processor_.span_of(task));
  }
  return schedule;
}

}  // namespace gpusim
