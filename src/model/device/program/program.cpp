#include "device/program/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "trace/trace_file.hpp"

namespace gpusim {
namespace {

bool is_migration(const ProgramStep& step) {
  return step.activity == Activity::PageFaults || step.activity == Activity::PrefetchToDevice ||
         step.activity == Activity::PrefetchToHost;
}

double& total_for(const ProgramStep& step, ProgramResult& result) {
  if (step.activity == Activity::Kernel) {
    return result.kernel_time_us;
  }
  return is_migration(step) ? result.migration_time_us : result.copy_time_us;
}

bool misses_work(const std::vector<Note>& notes) {
  return std::ranges::count(notes, Note::Level::Incomplete, &Note::level) > 0;
}

}  // namespace

Program::Program(const Trace& trace, const GpuConfig& gpu)
    : trace_(trace), gpu_(gpu), managed_(gpu.unified), misses_work_(misses_work(trace.notes())) {}

std::vector<Program::Range> Program::advance_to(std::size_t kernel) {
  const std::vector<Event>& events = trace_.file().events();
  for (; next_event_ < events.size(); ++next_event_) {
    const Event& event = events[next_event_];
    if (event.kind == Event::Kind::Launch && event.kernel >= kernel) {
      break;
    }
    take(event);
  }
  return std::exchange(touched_, {});
}

void Program::launch(const KernelReader& kernel, double time_us) {
  const KernelInfo& info = kernel.info();
  if (const ManagedMemory::Faults faults = managed_.fault_in(kernel); faults.bytes > 0) {
    Work work = over_link(/*to_host=*/false, /*pinned=*/true, faults.bytes);
    work.engine = Engine::Compute;
    work.queued_saving_us = 0;
    work.fixed_us =
        static_cast<double>(faults.batches) * microseconds_of(gpu_.unified.fault_latency);
    add_step({.activity = Activity::PageFaults,
              .stream = info.stream,
              .kernel = info.number,
              .bytes = faults.bytes},
             work);
  }
  add_step({.stream = info.stream, .kernel = info.number}, {.fixed_us = time_us});
  ++launches_;
  misses_work_ = misses_work_ || misses_work(info.notes);
}

ProgramResult Program::finish(bool with_link_samples) {
  advance_to(trace_.kernels().size());
  Schedule schedule = schedule_tasks(streams_.tasks(), gpu_.copy);
  ProgramResult result{.complete = !misses_work_ && launches_left_out() == 0, .notes = notes()};
  for (std::size_t place = 0; place < steps_.size(); ++place) {
    const Schedule::Interval& interval = schedule.tasks[task_of_step_[place]];
    ProgramStep& step = steps_[place];
    step.start_us = interval.start_us;
    step.time_us = interval.end_us - interval.start_us;
    total_for(step, result) += step.time_us;
    result.time_us = std::max(result.time_us, interval.end_us);
  }
  result.steps = std::move(steps_);
  if (with_link_samples) {
    result.link = std::move(schedule.link);
  }
  return result;
}

void Program::take(const Event& event) {
  using enum Event::Kind;
  switch (event.kind) {
    case Launch:
    case Priority:
    case GraphBegin:
    case GraphEnd:
    case Programmatic:
    case OutsideRange:
      break;
    case Copy:
      copy(event);
      break;
    case Memset:
      write_range(event);
      add_step({.activity = Activity::Memset, .stream = event.stream, .bytes = event.bytes},
               within_device(gpu_.copy.memset, static_cast<double>(event.bytes)));
      break;
    case Prefetch:
      prefetch(event);
      break;
    case Allocate:
      if (event.managed) {
        managed_.allocate(event.address, event.bytes);
      }
      break;
    case Free:
      managed_.free(event.address);
      break;
    case Record:
      streams_.record(event.marker, event.stream);
      break;
    case Wait:
      idle_waits_ += streams_.wait(event.marker, event.stream) ? 0 : 1;
      break;
    case SynchronizeMarker:
      idle_waits_ += streams_.synchronize_marker(event.marker) ? 0 : 1;
      break;
    case SynchronizeStream:
      streams_.synchronize_stream(event.stream);
      break;
    case SynchronizeDevice:
      streams_.synchronize_device();
      break;
    case NonBlocking:
      streams_.make_non_blocking(event.stream);
      break;
  }
}

void Program::copy(const Event& event) {
  // A written copy within the GPU need not say where from.
  if (event.direction != CopyDirection::HostToDevice && event.source != 0) {
    touched_.push_back({event.source, event.bytes});
  }
  const bool to_host = event.direction == CopyDirection::DeviceToHost;
  if (!to_host) {
    write_range(event);
  }
  if (event.direction == CopyDirection::DeviceToDevice) {
    add_step({.activity = Activity::CopyOnDevice, .stream = event.stream, .bytes = event.bytes},
             within_device(gpu_.copy.on_device, 2 * static_cast<double>(event.bytes)));
    return;
  }
  add_step({.activity = to_host ? Activity::CopyToHost : Activity::CopyToDevice,
            .pageable = !event.pinned,
            .stream = event.stream,
            .bytes = event.bytes},
           over_link(to_host, event.pinned, event.bytes));
  // The host itself moves pageable data through a pinned buffer, so it blocks until the copy ends.
  if (!event.pinned) {
    streams_.synchronize_stream(event.stream);
  }
}

void Program::prefetch(const Event& event) {
  const bool to_host = event.direction == CopyDirection::DeviceToHost;
  const std::uint64_t bytes = to_host ? managed_.move_to_host(event.address, event.bytes)
                                      : managed_.move_to_device(event.address, event.bytes);
  if (bytes == 0) {
    idle_prefetches_ += managed_.manages(event.address, event.bytes) ? 0 : 1;
    return;
  }
  if (!to_host) {
    touched_.push_back({event.address, event.bytes});
  }
  add_step({.activity = to_host ? Activity::PrefetchToHost : Activity::PrefetchToDevice,
            .stream = event.stream,
            .bytes = bytes},
           over_link(to_host, /*pinned=*/true, bytes));
}

/// Managed pages that are overwritten on the GPU are there afterwards, and need not move.
void Program::write_range(const Event& event) {
  touched_.push_back({event.address, event.bytes});
  managed_.move_to_device(event.address, event.bytes);
}

void Program::add_step(ProgramStep step, const Work& work) {
  step.engine = work.engine;
  steps_.push_back(step);
  task_of_step_.push_back(streams_.enqueue(step.stream, work));
}

Work Program::over_link(bool to_host, bool pinned, std::uint64_t bytes) const {
  const HostLinkConfig& link = to_host ? gpu_.copy.to_host : gpu_.copy.to_device;
  const std::uint64_t latency = pinned ? link.latency : link.pageable_latency;
  return {
      .engine = to_host && gpu_.copy.engines > 1 ? Engine::SecondCopy : Engine::FirstCopy,
      .fixed_us = microseconds_of(latency),
      .queued_saving_us =
          pinned ? microseconds_of(latency - std::min(latency, link.queued_latency)) : 0,
      .link_bytes = static_cast<double>(bytes),
      .most_bytes_per_us = bytes_per_microsecond(pinned ? link.bandwidth : link.pageable_bandwidth),
      .to_host = to_host};
}

/// It saturates DRAM, so it is serialised with the kernels.
Work Program::within_device(const DeviceCopyConfig& config, double dram_bytes) const {
  const DramConfig& dram = gpu_.dram;
  const double peak = bytes_per_microsecond(dram.clock * dram.channels * dram.bus_bandwidth);
  return {.fixed_us = microseconds_of(config.latency) + dram_bytes / (config.dram_share * peak)};
}

/// The launches that were not chosen, and those that gaps in the numbering show were not recorded.
std::uint64_t Program::launches_left_out() const {
  std::uint64_t known = trace_.kernels().size();
  for (const KernelInfo& kernel : trace_.kernels()) {
    known = std::max(known, kernel.number);
  }
  return known - launches_;
}

std::vector<Note> Program::notes() const {
  using enum Note::Level;
  std::vector<Note> notes{
      {Assumption,
       "Time on the host is not modelled: it asks for each step as early as the program allows. "
       "Kernels run in turn and never share the GPU, even those of different streams."}};
  if (std::ranges::any_of(steps_, is_migration)) {
    notes.push_back({Assumption,
                     "Unified memory is not validated: its figures come from published work on "
                     "older GPUs. Pages start on the host, and only a prefetch moves them back."});
  }
  if (const std::uint64_t left_out = launches_left_out(); left_out > 0) {
    notes.push_back({Assumption, fmt::format("Launches that were not recorded or not chosen take "
                                             "no time here: at least {}.",
                                             with_thousands(left_out))});
  }
  if (misses_work_) {
    notes.push_back({Assumption, "The trace misses some work, so the program's time is too low."});
  }
  if (idle_waits_ > 0) {
    notes.push_back({Assumption, fmt::format("As in CUDA, a wait for an event that has not been "
                                             "recorded yet does nothing: {} here.",
                                             count_of(idle_waits_, "such wait"))});
  }
  if (idle_prefetches_ > 0) {
    notes.push_back({Warning, fmt::format("Prefetches outside every managed allocation move "
                                          "nothing: {} here.",
                                          with_thousands(idle_prefetches_))});
  }
  return notes;
}

}  // namespace gpusim
