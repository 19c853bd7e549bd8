#include "device/program/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/text.hpp"
#include "trace/missing_arguments.hpp"
#include "trace/trace_file.hpp"

namespace gpusim {
namespace {

bool is_migration(const ProgramStep& step) {
  return step.activity == Activity::PageFaults || step.activity == Activity::PrefetchToDevice ||
         step.activity == Activity::PrefetchToHost;
}

/// Null if the bytes would run past the end of memory.
std::optional<Address> if_in_memory(std::optional<Address> start, std::uint64_t bytes) {
  return start && bytes > 0 && bytes - 1 <= ~*start ? start : std::nullopt;
}

}  // namespace

Program::Program(const Trace& trace, const GpuConfig& gpu, const SimulationOptions& options,
                 const std::vector<std::size_t>& kernels)
    : trace_(trace),
      gpu_(gpu),
      clock_(gpu),
      cold_(options.caches == Caches::Cold),
      serialize_(options.serialize),
      managed_(gpu.unified),
      misses_work_(marks_incomplete(trace.notes())) {
  const std::vector<Event>& events = trace.file().events();
  tasks().reserve(events.size() + 1);
  steps_.reserve(kernels.size() + std::ranges::count_if(events, is_transfer));
  for (const Event& event : events) {
    if (event.kind != Event::Kind::Launch) {
      take(event);
    } else if (std::ranges::binary_search(kernels, event.kernel)) {
      launch(event.kernel);
    } else {
      streams_.skip_kernel(event.stream);
    }
  }
  events_taken_ = events.size();
}

void Program::extend() {
  streams_.seal();
  const std::vector<Event>& events = trace_.file().events();
  for (; events_taken_ < events.size(); ++events_taken_) {
    if (const Event& event = events[events_taken_]; event.kind == Event::Kind::Launch) {
      launch(event.kernel);
    } else {
      take(event);
    }
  }
}

/// Moves the managed pages that a kernel touches, and waits for those that are moving already.
void Program::fault_in(std::size_t index) {
  const KernelInfo info = trace_.kernel(index);
  const ManagedMemory::Faults faults = managed_.fault_in(trace_.file().open_kernel(index), index);
  for (const std::size_t kernel : faults.moved_by) {
    streams_.wait_for_task(faults_of_kernel_.at(kernel), info.stream);
  }
  if (faults.bytes > 0) {
    Work work = over_link(/*to_host=*/false, /*pinned=*/true, faults.bytes);
    work.engine = Engine::Compute;
    work.latency = work.queued_latency =
        static_cast<double>(faults.batches) * clock_.cycles(gpu_.unified.fault_latency);
    add_step({.activity = Activity::PageFaults,
              .stream = info.stream,
              .kernel = info.number,
              .bytes = faults.bytes},
             work);
    faults_of_kernel_[index] = task_of_step_.back();
  }
}

void Program::launch(std::size_t index) {
  const KernelInfo info = trace_.kernel(index);
  if (managed_.concerns_kernels()) {
    fault_in(index);
  }
  if (serialize_) {
    streams_.synchronize_device();
  }
  add_step({.stream = info.stream, .kernel = info.number},
           {.kind = Work::Kind::Kernel, .kernel = index});
  if (serialize_) {
    streams_.synchronize_device();
  }
  ++launches_;
  misses_work_ = misses_work_ || is_incomplete(info);
}

void Program::take(const Event& event) {
  using enum Event::Kind;
  switch (event.kind) {
    case Launch:
      break;
    case Copy:
      copy(event);
      break;
    case Memset:
      memset(event);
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
    case Priority:
      streams_.set_priority(event.stream, event.priority);
      break;
    case GraphBegin:
      streams_.begin_graph(event.stream);
      break;
    case GraphEnd:
      streams_.end_graph();
      break;
    case Programmatic:
      streams_.make_programmatic(event.stream);
      break;
    case OutsideRange:
      launches_outside_range_ += event.launches;
      break;
  }
}

/// Managed pages that are overwritten on the GPU are there afterwards, and need not move.
void Program::memset(const Event& event) {
  managed_.move_to_device(event.address, event.bytes);
  Work work = within_device(gpu_.copy.memset, event.bytes, 1);
  work.movement.destination = event.address;
  add_step({.activity = Activity::Memset, .stream = event.stream, .bytes = event.bytes}, work);
}

void Program::copy(const Event& event) {
  const bool to_host = event.direction == CopyDirection::DeviceToHost;
  const bool on_device = event.direction == CopyDirection::DeviceToDevice;
  Work work = on_device ? within_device(gpu_.copy.on_device, event.bytes, 2)
                        : over_link(to_host, event.pinned, event.bytes);
  // A written copy within the GPU need not say where from.
  if (to_host || (on_device && event.source != 0)) {
    work.movement.source = event.source;
  }
  if (!to_host) {
    managed_.move_to_device(event.address, event.bytes);
    work.movement.destination = event.address;
  }
  const Activity over_link = to_host ? Activity::CopyToHost : Activity::CopyToDevice;
  const bool pageable = !on_device && !event.pinned;
  add_step({.activity = on_device ? Activity::CopyOnDevice : over_link,
            .pageable = pageable,
            .stream = event.stream,
            .bytes = event.bytes},
           work);
  // The host itself moves pageable data through a pinned buffer, so it blocks until the copy ends.
  if (pageable && !streams_.in_graph()) {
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
  Work work = over_link(to_host, /*pinned=*/true, bytes);
  // The pages that move need not be adjacent, unless they are all of them.
  const Address first = event.address - event.address % gpu_.unified.page_size;
  if (bytes >= event.bytes && bytes - event.bytes >= event.address - first) {
    (to_host ? work.movement.source : work.movement.destination) = first;
  }
  add_step({.activity = to_host ? Activity::PrefetchToHost : Activity::PrefetchToDevice,
            .stream = event.stream,
            .bytes = bytes},
           work);
}

void Program::add_step(ProgramStep step, Work work) {
  Movement& movement = work.movement;
  movement.source = cold_ ? std::nullopt : if_in_memory(movement.source, movement.bytes);
  movement.destination = cold_ ? std::nullopt : if_in_memory(movement.destination, movement.bytes);
  if (cold_ && work.kind != Work::Kind::OnEngine) {
    work.kind = Work::Kind::OnEngine;
    work.queued_latency = work.latency;
  }
  const TaskId task = streams_.enqueue(step.stream, work);
  step.engine = work.engine;
  step.priority = tasks()[task].queue.priority;
  step.graph = tasks()[task].queue.graph;
  step.programmatic = tasks()[task].primary.has_value();
  steps_.push_back(step);
  task_of_step_.push_back(task);
}

Work Program::over_link(bool to_host, bool pinned, std::uint64_t bytes) const {
  const HostLinkConfig& link = to_host ? gpu_.copy.to_host : gpu_.copy.to_device;
  const std::uint64_t latency = pinned ? link.latency : link.pageable_latency;
  return {
      .engine = to_host && gpu_.copy.engines > 1 ? Engine::SecondCopy : Engine::FirstCopy,
      .latency = clock_.cycles(latency),
      .queued_latency = clock_.cycles(pinned ? std::min(latency, link.queued_latency) : latency),
      .movement = {.path = to_host ? Movement::Path::ToHost : Movement::Path::ToDevice,
                   .bytes = bytes,
                   .most_bytes_per_cycle =
                       clock_.per_cycle(pinned ? link.bandwidth : link.pageable_bandwidth)}};
}

Work Program::within_device(const DeviceCopyConfig& config, std::uint64_t bytes,
                            unsigned passes) const {
  const double peak = peak_dram_bytes_per_cycle(gpu_);
  return {.kind = Work::Kind::OnSms,
          .latency = clock_.cycles(config.latency),
          .queued_latency = clock_.cycles(std::min(config.latency, config.queued_latency)),
          .movement = {.bytes = bytes,
                       .most_bytes_per_cycle = config.dram_share * peak / passes,
                       .dram_passes = passes}};
}

/// The launches that were not chosen, and those that gaps in the numbering show were not recorded.
/// Those outside a profiler range are no part of the program.
std::uint64_t Program::launches_left_out() const {
  std::uint64_t numbered = 0;
  for (std::size_t index = 0; index < trace_.kernel_count(); ++index) {
    numbered = std::max(numbered, trace_.kernel(index).number);
  }
  numbered -= std::min(numbered, launches_outside_range_);
  return std::max<std::uint64_t>(numbered, trace_.kernel_count()) - launches_;
}

std::vector<Note> Program::notes() const {
  using enum Note::Level;
  std::vector<Note> notes{
      {Assumption,
       "Time on the host is not modelled: it asks for each step as early as the program allows."}};
  if (cold_) {
    notes.front().text +=
        " With cold caches, kernels run in turn and never share the GPU, and each pays the launch "
        "overhead of a lone kernel.";
  }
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
    notes.push_back({Incomplete, "The trace misses some work, so the program's time is unknown."});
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
