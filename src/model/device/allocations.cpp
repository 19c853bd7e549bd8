#include "device/allocations.hpp"

#include <map>
#include <utility>

namespace gpusim {

Allocations Allocations::of(const std::vector<Event>& events, std::size_t launches) {
  std::vector<const Event*> made;
  std::vector<AllocationHistory::Allocation> lifetimes;
  std::map<Address, std::size_t> live;
  std::size_t next_launch = 0;
  for (const Event& event : events) {
    if (event.kind == Event::Kind::Launch) {
      next_launch = event.kernel + 1;
    }
    if (event.kind == Event::Kind::Allocate || event.kind == Event::Kind::Free) {
      if (const auto ended = live.extract(event.address)) {
        lifetimes[ended.mapped()].end_launch = next_launch;
      }
    }
    if (event.kind == Event::Kind::Allocate) {
      live[event.address] = made.size();
      made.push_back(&event);
      lifetimes.push_back({event.address, event.bytes, next_launch, launches});
    }
  }
  return {std::move(made), AllocationHistory(std::move(lifetimes), launches)};
}

}  // namespace gpusim
