#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "interconnect/messages.hpp"
#include "survey/stream_walker.hpp"
#include "survey/untimed_execution.hpp"

namespace gpusim {

/// Gives the requests that skipped work would have sent to the L2, in roughly their order, so that
/// the cache can be kept warm. This is known as functional warming.
class Replay {
 public:
  using Sink = std::function<void(std::span<Request>)>;

  /// A part of one warp's stream, by position.
  struct Leg {
    WarpStream* stream = nullptr;
    std::uint64_t from = 0;
    std::uint64_t to = 0;
    std::uint16_t sm = 0;
  };

  Replay(const KernelReader& kernel, const GpuConfig& gpu, Sink sink);

  /// Replays warps that run side by side, and leaves each stream at its leg's end.
  void run(std::span<const Leg> legs);
  /// Replays blocks that run side by side, all but the first `from` instructions of each warp.
  /// The longest has `to`.
  void run_wave(std::uint64_t first_block, std::uint64_t end_block, std::uint64_t from,
                std::uint64_t to);

 private:
  void run_until(const Leg& leg, std::uint64_t position);
  void send(const TouchedLines& touched, std::uint16_t sm);
  void flush();
  std::uint16_t likely_sm(std::uint64_t block) const;

  KernelReader kernel_;
  const GpuConfig& gpu_;
  Sink sink_;
  StreamWalker walker_;
  UntimedExecution execution_;
  std::vector<WarpStream> streams_;
  std::vector<Request> batch_;
  std::vector<std::uint64_t> recent_reads_;  ///< Stands in for the L1s.
  std::vector<std::uint32_t> partitions_;    ///< Of each SM.
  Counts<InstructionCount> ignored_counts_;
  Counts<MachineCount> ignored_machine_;
};

}  // namespace gpusim
