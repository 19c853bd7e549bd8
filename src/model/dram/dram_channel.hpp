#pragma once

#include <cstdint>

#include "dram/dram_scheduler.hpp"
#include "dram/dram_timing.hpp"
#include "interconnect/crossbar.hpp"

namespace gpusim {

/// A DRAM channel's memory controller. It admits requests to the DramScheduler's queues, refreshes
/// the banks, and drains reads and writes in batches, since turning the bus around is slow.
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
  bool has_room_for_first() const;
  void accept(const DramRequest& request, Cycle now);
  void turn_around_if_due();
  void transfer_if_ready(Cycle now);
  void reply(const DramRequest& request, Cycle departure);
  void count_access(const DramRequest& request, bool row_hit);

  const DramConfig& config_;
  const Crossbar& crossbar_;
  const std::uint32_t index_;
  std::uint32_t served_in_batch_ = 0;
  std::uint32_t turnarounds_ = 0;  ///< They are counted for the next request that is served.
  Meter bus_busy_ = group().add_meters();
  DramTiming timing_;
  DramScheduler scheduler_;
  Inbox<DramRequest> inbox_;
};

}  // namespace gpusim
