#include "runtime/recorder.hpp"

#include <utility>

#include "capture/launch_filter.hpp"

namespace gpusim::runtime {

using Kind = Event::Kind;

Recorder::Recorder(const ProgramRequest& request)
    : chooser_(std::make_unique<capture::LaunchChooser>(capture::read_launch_filter(
          request.kernels, request.launches, request.profiler_range, request.nth_of_each))),
      only_profiler_range_(request.profiler_range) {}

Recorder::~Recorder() = default;

void Recorder::set_profiler_range(bool inside) {
  if (std::exchange(in_profiler_range_, inside) != inside && only_profiler_range_) {
    owes_synchronization_ = has_running_work_;
  }
}

/// Whatever follows a range waits for its work, since what ordered the two is left out.
void Recorder::settle_range_edge(bool by_next_event) {
  if (std::exchange(owes_synchronization_, false) && !by_next_event) {
    writer_.add_event({.kind = Kind::SynchronizeDevice});
    has_running_work_ = false;
  }
}

void Recorder::add(const Event& event) {
  const bool waits_for_all = event.kind == Kind::SynchronizeDevice;
  settle_range_edge(waits_for_all);
  has_running_work_ = is_transfer(event) || (has_running_work_ && !waits_for_all);
  writer_.add_event(event);
}

void Recorder::add_transfer(Stream& stream, Event event) {
  stream.ends_in_kernel = false;
  if (is_in_range()) {
    set_priority(stream, stream.priority);
    event.stream = stream.number;
    add(event);
    has_transfers_ = true;
  }
}

void Recorder::add_order(const Event& event) {
  if (is_in_range()) {
    add(event);
  }
}

void Recorder::set_priority(Stream& stream, std::int32_t priority) {
  if (std::exchange(stream.traced_priority, priority) != priority) {
    add({.kind = Kind::Priority, .stream = stream.number, .priority = priority});
  }
}

bool Recorder::would_trace(const std::string& kernel, Word ahead) {
  return chooser_->would_choose(kernel, launch_number_ + 1 + ahead, in_profiler_range_);
}

bool Recorder::begin_launch(const std::string& kernel, Stream& stream, std::int32_t priority) {
  launches_outside_ += is_in_range() ? 0 : 1;
  if (!chooser_->choose(kernel, ++launch_number_, in_profiler_range_)) {
    return false;
  }
  if (launches_outside_ > 0) {
    add({.kind = Kind::OutsideRange, .launches = std::exchange(launches_outside_, 0)});
  }
  settle_range_edge(false);
  set_priority(stream, priority);
  return true;
}

void Recorder::end_launch(Stream& stream, bool traced, Word warp_instructions, Code code) {
  stream.ends_in_kernel = traced;
  has_running_work_ = has_running_work_ || traced;
  ++run_.launches;
  run_.traced_launches += traced ? 1 : 0;
  run_.warp_instructions += warp_instructions;
  run_.code = code == Code::Ptx ? code : run_.code;
}

ProgramRun Recorder::finish(const std::string& tool, std::vector<std::filesystem::path> sources) {
  if (run_.traced_launches > 0 || (launch_number_ == 0 && has_transfers_)) {
    writer_.set_provenance({.tool = tool});
    run_.trace.emplace(writer_.finish(run_.code == Code::Sass ? "SASS" : "PTX"),
                       std::move(sources));
  }
  return run_;
}

}  // namespace gpusim::runtime
