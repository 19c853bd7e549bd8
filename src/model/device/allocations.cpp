#include "device/allocations.hpp"

namespace gpusim {

std::vector<const Event*> LiveAllocations::at_launch_of(std::size_t kernel) {
  for (; next_ < events_.size(); ++next_) {
    const Event& event = events_[next_];
    if (event.kind == Event::Kind::Launch && event.kernel >= kernel) {
      break;
    }
    if (event.kind == Event::Kind::Allocate) {
      live_[event.address] = &event;
    } else if (event.kind == Event::Kind::Free) {
      live_.erase(event.address);
    }
  }
  std::vector<const Event*> allocations;
  allocations.reserve(live_.size());
  for (const auto& [address, event] : live_) {
    allocations.push_back(event);
  }
  return allocations;
}

}  // namespace gpusim
