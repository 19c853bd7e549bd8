#pragma once

#include <cstdint>

#include "base/pool.hpp"
#include "rules/sectors.hpp"

namespace gpusim {

/// A cache's miss status holding registers (MSHRs).
///
/// Each read that is outstanding at the next level occupies one MSHR, and a miss that finds none
/// free stalls. The requests that wait for a line are its targets. A later miss on sectors that are
/// already being fetched merges: it becomes a target, and needs no MSHR of its own. The number of
/// targets is not limited. An L2 slice's reads over the link are limited by link credits instead.
template <typename Target>
class MshrFile {
 public:
  /// The targets of one line. The cache keeps it beside the line's tag.
  using Targets = PoolList;

  void reset(std::uint32_t count) { free_ = count_ = static_cast<std::int32_t>(count); }

  bool available() const { return free_ > 0; }
  bool idle() const { return free_ == count_; }
  void allocate() { --free_; }
  void release() { ++free_; }

  /// Returns the new target, for the caller to fill in.
  [[nodiscard]] Target& add_target(Targets& targets, SectorMask awaited) {
    Waiting& waiting = targets_.append(targets);
    waiting.awaited = awaited;
    return waiting.target;
  }

  /// Calls `complete` with each target that has all of its sectors once these have arrived.
  template <typename Complete>
  void fill(Targets& targets, SectorMask arrived, Complete complete) {
    targets_.erase_if(targets, [&](Waiting& waiting) {
      waiting.awaited = without(waiting.awaited, arrived);
      if (waiting.awaited == 0) {
        complete(waiting.target);
      }
      return waiting.awaited == 0;
    });
  }

  /// Offers a line's targets to `accepts`, oldest first, until it returns true.
  template <typename Predicate>
  bool any_target(const Targets& targets, Predicate accepts) {
    for (auto id = targets_.first(targets); id != kNoPoolItem; id = targets_.next(targets, id)) {
      if (accepts(targets_[id].target)) {
        return true;
      }
    }
    return false;
  }

  /// Holds the target of a request that takes no line. take() returns it by the same number.
  std::uint32_t hold(const Target& target) { return targets_.add({target}); }
  Target take(std::uint32_t number) {
    targets_.release(number);
    return targets_[number].target;
  }

  /// Null if the line has none.
  const Target* last_target(const Targets& targets) const {
    return targets.empty() ? nullptr : &targets_[targets.last].target;
  }

  void host_prefetch(const Targets& targets) const { targets_.host_prefetch_last(targets); }
  void list_working_set(WorkingSet& memory) const { targets_.list_working_set(memory); }

 private:
  struct Waiting {
    [[no_unique_address]] Target target;
    SectorMask awaited = 0;
  };

  /// One L2 request can start several reads, so this can dip below zero.
  std::int32_t free_ = 0;
  std::int32_t count_ = 0;
  Pool<Waiting> targets_;
};

}  // namespace gpusim
