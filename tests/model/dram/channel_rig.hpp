// A DRAM channel between fakes.
#pragma once

#include "dram/dram_channel.hpp"
#include "model/fakes.hpp"

namespace gpusim::test {

/// No two delays are alike, so a test cannot pass by the wrong one. A burst takes 2 cycles.
inline GpuConfig dram_gpu() {
  GpuConfig gpu = plain_gpu();
  gpu.dram.bus_bandwidth = 16;
  gpu.dram.pseudo_channels = 1;
  gpu.dram.banks = 8;
  gpu.dram.bank_groups = 4;
  gpu.dram.read_queue = gpu.dram.write_queue = 16;
  gpu.dram.write_high_watermark = 1;
  gpu.dram.write_low_watermark = 0;
  gpu.dram.refresh = RefreshMode::Off;
  gpu.dram.timing = {.read = 14'000,
                     .write = 5'000,
                     .activate_to_read = 13'000,
                     .activate_to_write = 9'000,
                     .activate_to_precharge = 34'000,
                     .activate_to_activate = 3'000,
                     .four_activates = 23'000,
                     .precharge = 11'000,
                     .read_to_precharge = 6'000,
                     .write_recovery = 17'000,
                     .read_to_write = 8'000,
                     .write_to_read = 7'000,
                     .refresh = 100'000,
                     .refresh_interval = 8'000'000,
                     .same_group_bursts = 2};
  return gpu;
}

struct DramAsk {
  Cycle arrival;
  unsigned bank = 0;
  std::uint64_t row = 0;
  RequestKind kind = RequestKind::Read;
  std::uint16_t sm = 0;
  bool prefetch = false;
};

inline Line line_in(const AddressMap& map, unsigned bank, std::uint64_t row) {
  for (Line line = 0;; ++line) {
    const AddressMap::Row found = map.row(map.channel(map.home(line)));
    if (found.bank == bank && found.row == row) {
      return line;
    }
  }
}

/// One channel and a fake slice. Every request is for one sector.
struct ChannelRig : Rig {
  /// When each request's reply left the channel.
  Cycles serve(const std::vector<DramAsk>& asks) {
    Crossbar crossbar(gpu);
    auto& channel = add<DramChannel>(gpu, crossbar, 0U);
    auto& slice = add<Recorder<Reply>>();
    crossbar.inboxes().slices = {{.dram_replies = &slice.inbox}};
    run([&](GpuGroup& group) {
      for (std::uint32_t id = 0; id < asks.size(); ++id) {
        const DramAsk& ask = asks[id];
        channel.requests().post(group, 0, at(ask.arrival),
                                {.line = line_in(crossbar.map(), ask.bank, ask.row),
                                 .address = {ask.bank, ask.row},
                                 .id = id,
                                 .kind = ask.kind,
                                 .sectors = 1,
                                 .sm = ask.sm,
                                 .prefetch = ask.prefetch});
      }
    });
    Cycles departures(asks.size());
    for (std::size_t index = 0; index < slice.cycles.size(); ++index) {
      departures.at(slice.messages[index].id) = slice.cycles[index] - gpu.dram.latency;
    }
    return departures;
  }

  GpuConfig gpu = dram_gpu();
};

}  // namespace gpusim::test
