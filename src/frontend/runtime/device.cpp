#include "runtime/device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "runtime/device_facts.hpp"

namespace gpusim::runtime {

Device::Device(const ProgramRequest& asked, Program& running, Recorder& trace,
               const std::filesystem::path& executable)
    : request(asked),
      gpu(request.config.gpu()),
      facts(device_facts(request.config)),
      program(running),
      recorder(trace),
      messages(request.log, program, executable),
      errors(messages),
      allocations(memory, program, facts.memory_bytes),
      modules({request.compile, request.code, gpu.sm.architecture, memory}),
      streams(1 - static_cast<std::int32_t>(std::max(gpu.launch.priorities, 1U))),
      stopwatch(request.config, {.caches = request.caches,
                                 .threads = request.threads,
                                 .on_progress =
                                     [this](const Progress& progress) {
                                       report_progress({.stage = ProgramProgress::Stage::Timing,
                                                        .done = progress.instructions_done,
                                                        .total = progress.instructions_total});
                                     },
                                 .sample = request.sample}) {}

Allocation& Device::allocate(const Origin& origin, MemoryKind kind, Word bytes) {
  std::string name = messages.variable(origin);
  ++allocation_count_;
  if (name.empty()) {
    const std::string place = messages.place(origin);
    name = place.empty() ? fmt::format("buffer {}", allocation_count_)
                         : fmt::format("buffer {} ({})", allocation_count_, place);
  }
  return allocations.allocate(kind, bytes, name);
}

ptx::Buffer& Device::variable(const Symbol& symbol) {
  ptx::Buffer* const found = symbol.module->loaded().variable(symbol.name);
  require(found != nullptr, Status::InvalidSymbol);
  trace_variables(*symbol.module);
  return *found;
}

void Device::trace_variables(Module& module) {
  for (const ptx::Buffer* buffer : module.loaded().take_new_variables()) {
    recorder.add({.kind = Event::Kind::Allocate,
                  .address = buffer->traced_start,
                  .bytes = buffer->size,
                  .name = buffer->name});
  }
}

void Device::await(const Stream* stream, const CudaEvent* event) {
  if (capture != nullptr) {
    capture->check_wait(stream, event);
  }
  messages.deliver_output();
  errors.report_fault();
}

void Device::synchronize() {
  await();
  recorder.add_order({.kind = Event::Kind::SynchronizeDevice});
}

void Device::synchronize(const Stream& stream) {
  await(&stream);
  recorder.add_order({.kind = Event::Kind::SynchronizeStream, .stream = stream.number});
}

void Device::check_unsafe(const Call& call) const {
  if (capture != nullptr) {
    capture->check_unsafe(call);
  }
}

void Device::reset(const Origin& origin) {
  messages.deliver_output();
  errors.reset();
  parts_.clear();
  capture = nullptr;
  array_layout = nullptr;
  recorder.add_order({.kind = Event::Kind::SynchronizeDevice});

  std::vector<Word> pointers;
  for (const auto& [start, allocation] : allocations.all()) {
    if (!allocation.is_variable) {
      pointers.push_back(start);
    }
  }
  for (const Word pointer : pointers) {
    execute(*this, streams.legacy(), {FreeWork{pointer}, origin});
  }
  modules.reset(managed_symbols);
  streams.clear();
}

void Device::report_progress(const ProgramProgress& progress) {
  program.check_interrupts();
  shows_progress_ = true;
  if (request.on_progress) {
    request.on_progress(progress);
  }
}

void Device::end_progress() {
  if (std::exchange(shows_progress_, false) && request.on_progress) {
    request.on_progress({.stage = ProgramProgress::Stage::Host});
  }
}

}  // namespace gpusim::runtime
