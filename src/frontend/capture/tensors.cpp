#include "capture/tensors.hpp"

#include <fmt/core.h>

#include <map>

namespace gpusim::capture {
namespace {

/// Decides which events to keep. Events are known by their places.
class PoolReplacer {
 public:
  explicit PoolReplacer(std::span<const Event> events) : events_(events), kept_(events.size()) {}

  std::vector<bool> choose() && {
    for (std::size_t place = 0; place < events_.size(); ++place) {
      const Event& event = events_[place];
      kept_[place] = event.name != kTensor;
      if (event.kind == Event::Kind::Allocate) {
        allocate(place);
      } else if (event.kind == Event::Kind::Free) {
        release(place);
      } else if (event.kind == Event::Kind::Launch || is_transfer(event)) {
        keep_live_tensors();
      }
    }
    return std::move(kept_);
  }

 private:
  using Live = std::map<Address, std::size_t>;

  void allocate(std::size_t place) {
    const Event& event = events_[place];
    if (event.name != kTensor) {
      allocations_[event.address] = place;
    } else if (drop_pools_of(event)) {
      tensors_[event.address] = unused_tensors_[event.address] = place;
    }
  }

  /// False if the tensor is to be left out instead. An expandable segment is many allocations, of
  /// which a tensor may span several.
  bool drop_pools_of(const Event& tensor) {
    auto pool = allocations_.lower_bound(tensor.address + tensor.bytes);
    while (pool != allocations_.begin()) {
      const Event& memory = events_[(--pool)->second];
      if (memory.address + memory.bytes <= tensor.address) {
        break;
      }
      if (memory.managed) {
        return false;
      }
      kept_[pool->second] = false;
    }
    return true;
  }

  void release(std::size_t place) {
    const Event& event = events_[place];
    const bool is_tensor = event.name == kTensor;
    if (const auto made = (is_tensor ? tensors_ : allocations_).extract(event.address)) {
      kept_[place] = kept_[made.mapped()];
    }
    if (is_tensor) {
      unused_tensors_.erase(event.address);
    }
  }

  void keep_live_tensors() {
    for (const auto& [address, place] : unused_tensors_) {
      kept_[place] = true;
    }
    unused_tensors_.clear();
  }

  std::span<const Event> events_;
  std::vector<bool> kept_;
  Live allocations_;
  Live tensors_;
  Live unused_tensors_;  ///< Those made since the last work.
};

}  // namespace

std::vector<Event> with_tensors_for_pools(std::span<const Event> events) {
  const std::vector<bool> kept = PoolReplacer(events).choose();
  std::vector<Event> result;
  std::size_t tensors = 0;
  for (std::size_t place = 0; place < events.size(); ++place) {
    if (!kept[place]) {
      continue;
    }
    Event& event = result.emplace_back(events[place]);
    if (event.name == kTensor) {
      event.name = event.kind == Event::Kind::Free ? "" : fmt::format("{} {}", kTensor, ++tensors);
    }
  }
  return result;
}

}  // namespace gpusim::capture
