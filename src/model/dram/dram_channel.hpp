#pragma once

#include <cstdint>
#include <optional>

#include "dram/dram_scheduler.hpp"
#include "dram/dram_timing.hpp"
#include "dram/write_drain.hpp"
#include "interconnect/crossbar.hpp"

namespace gpusim {

/// A DRAM channel's memory controller. It admits requests to the DramScheduler's queues in order of
/// arrival, refreshes the banks, and turns between reads and writes when the WriteDrain says. Its
/// pseudo-channels share the queues and the direction.
class DramChannel final : public GpuPart {
 public:
  DramChannel(const GpuPlacement& placement, const GpuConfig& gpu, const Crossbar& crossbar,
              std::uint32_t index);

  void reset() override;
  Inbox<DramRequest>& requests() { return inbox_; }
  void list_working_set(WorkingSet& memory) const override;
  void add_usage(const Account& account, ResourceUsage& usage) const override;

 private:
  Cycle step(Cycle now) override;
  Cycle run(Cycle first, Cycle end) override;
  Cycle collect(std::span<const std::uint32_t> senders) override { return inbox_.collect(senders); }

  [[gnu::noinline]] Cycle serve_perfectly(Cycle now);
  [[gnu::noinline]] void refresh(Cycle now);
  bool is_blocked() const;
  void admit_arrivals(Cycle now);
  void turn_around_if_due(Cycle now);
  void transfer_if_ready(unsigned pseudo_channel, Cycle now);
  void reply(const DramRequest& request, Cycle departure);
  void count_access(const DramRequest& request, bool row_hit);

  const DramConfig& config_;
  const Crossbar& crossbar_;
  const std::uint32_t index_;
  /// What the first arrival needed when it found no room. It can only have come to need more.
  std::optional<DramScheduler::Entry> refused_;
  std::uint32_t turnarounds_ = 0;  ///< They are counted for the next request that is served.
  Meter bus_busy_ = group().add_meters();
  WriteDrain drain_;
  DramTiming timing_;
  DramScheduler scheduler_;
  Inbox<DramRequest> inbox_;
};

}  // namespace gpusim
