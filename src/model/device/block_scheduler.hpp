#pragma once

#include <cstdint>
#include <queue>
#include <vector>

#include "config/gpu_config.hpp"
#include "interconnect/gpu_part.hpp"
#include "interconnect/messages.hpp"
#include "sim/inbox.hpp"
#include "sim/port.hpp"

namespace gpusim {

/// The thread block (CTA) scheduler, which assigns a kernel's blocks to the SMs in order. It has a
/// credit for each block that an SM can hold, and the SM that has had a free slot for longest goes
/// first. Blocks start on all SMs at once, but they retire through one queue, which therefore
/// limits the rate of a grid of short blocks.
class BlockScheduler final : public GpuPart {
 public:
  BlockScheduler(const GpuPlacement& placement, const GpuConfig& gpu);

  Inbox<BlockEnd>& block_ends() { return block_ends_; }
  /// To be called for each SM, in order.
  void connect_sm(Inbox<BlockStart>& blocks) { sms_.push_back({.blocks = &blocks}); }

  void start_kernel(std::uint64_t blocks, std::uint32_t blocks_per_sm);
  /// When the last block had retired, as its SM would see it.
  Cycle finished_at() const;
  void add_usage(ResourceUsage& usage) const override;

 private:
  struct Target {
    Inbox<BlockStart>* blocks = nullptr;
    std::uint32_t credits = 0;
    Time free_at = 0;
  };

  /// An SM with a credit, and since when it could take a block.
  struct Candidate {
    Time since = 0;
    std::uint32_t sm = 0;

    auto operator<=>(const Candidate&) const = default;
  };

  Cycle step(Cycle now) override;
  Cycle collect(std::span<const std::uint32_t> senders) override;
  Cycle next_retirement() const;
  void retire(Cycle now);
  Cycle next_launch() const;
  void launch(Cycle now);

  const LaunchConfig& config_;
  std::uint64_t launched_ = 0;
  std::uint64_t block_count_ = 0;
  Port retirement_;
  std::vector<Target> sms_;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates_;
  Inbox<BlockEnd> block_ends_;
};

}  // namespace gpusim
