#include "interconnect/cluster_switch.hpp"

#include <algorithm>

#include "rules/sectors.hpp"

namespace gpusim {

ClusterSwitch::ClusterSwitch(const GpuPlacement& placement, const GpuConfig& gpu, std::uint32_t gpc,
                             const std::vector<Inbox<ClusterMessage>*>& sms)
    : GpuPart(placement, kSmClock),
      config_(gpu.cluster),
      hop_(cluster_hop(gpu)),
      sms_(sms),
      messages_(*this, gpu.sm.count) {
  const SmRange own = sms_of_gpc(gpc, gpu);
  first_sm_ = own.first;
  for (std::uint32_t sm = 0; sm < own.count; ++sm) {
    const Meter meters = group().add_meters(2);
    links_.push_back({.out = {.busy = meters[0]}, .in = {.busy = meters[1]}});
  }
}

void ClusterSwitch::reset() {
  shared_.port = {};
  for (SmLinks& links : links_) {
    links.out.port = {};
    links.in.port = {};
  }
}

Time ClusterSwitch::Link::pass(Account& account, Time now, Time duration) {
  busy.add(account, duration);
  return port.reserve(now, duration) + duration;
}

/// A message is cut through its three links, so it takes as long as the slowest of them.
Cycle ClusterSwitch::step(Cycle now) {
  const Time time = kSmClock.time_of(now);
  while (messages_.has_arrived(now)) {
    const ClusterMessage message = messages_.take();
    Account& payer = account(message.launch);
    payer.machine[MachineCount::ClusterBytes] += message.bytes;
    const std::uint32_t bytes = message.bytes + message.headers * kSectorBytes;
    const Time at_port = kSmClock.ticks(bytes / config_.bandwidth);
    Time passed = std::max(links_[message.from_sm - first_sm_].out.pass(payer, time, at_port),
                           links_[message.to_sm - first_sm_].in.pass(payer, time, at_port));
    if (!message.in_pair) {
      // A header, which is one sector at a port, takes two here.
      const std::uint32_t switched = bytes + message.headers * kSectorBytes;
      passed = std::max(
          passed, shared_.pass(payer, time, kSmClock.ticks(switched / config_.switch_bandwidth)));
    }
    sms_[message.to_sm]->post(group(), 0, passed + hop_, message);
  }
  return messages_.first_arrival();
}

void ClusterSwitch::add_usage(const Account& account, ResourceUsage& usage) const {
  for (const SmLinks& links : links_) {
    usage[Resource::ClusterNetwork].add(kSmClock.cycles(std::max(
        {links.out.busy.read(account), links.in.busy.read(account), shared_.busy.read(account)})));
  }
}

}  // namespace gpusim
