#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "device/program/managed_memory.hpp"
#include "device/program/streams.hpp"
#include "gpusim/program.hpp"
#include "gpusim/trace.hpp"
#include "trace/event.hpp"

namespace gpusim {

/// Follows a trace's events in the host's order, gives each transfer its cost, and is told each
/// kernel's. When steps run is worked out only at the end, since a later call can delay an earlier
/// one: it may take an engine first, or share the link.
class Program {
 public:
  struct Range {
    Address address = 0;
    std::uint64_t bytes = 0;
  };

  /// Both must outlive this.
  Program(const Trace& trace, const GpuConfig& gpu);

  /// Takes the events before a kernel, and leaves out the launches among them. Returns the ranges
  /// of the GPU's memory that their transfers read or wrote, in order. Kernels must ascend.
  std::vector<Range> advance_to(std::size_t kernel);
  /// Launches the kernel that it has advanced to.
  void launch(const KernelReader& kernel, double time_us);
  ProgramResult finish(bool with_link_samples);

 private:
  void take(const Event& event);
  void copy(const Event& event);
  void prefetch(const Event& event);
  void write_range(const Event& event);
  void add_step(ProgramStep step, const Work& work);
  Work over_link(bool to_host, bool pinned, std::uint64_t bytes) const;
  Work within_device(const DeviceCopyConfig& config, double dram_bytes) const;
  std::uint64_t launches_left_out() const;
  std::vector<Note> notes() const;

  const Trace& trace_;
  const GpuConfig& gpu_;
  std::size_t next_event_ = 0;
  Streams streams_;
  ManagedMemory managed_;
  std::vector<Range> touched_;
  std::vector<ProgramStep> steps_;
  std::vector<TaskId> task_of_step_;

  // For the notes.
  std::uint64_t launches_ = 0;
  bool misses_work_ = false;
  std::uint64_t idle_waits_ = 0;
  std::uint64_t idle_prefetches_ = 0;
};

}  // namespace gpusim
