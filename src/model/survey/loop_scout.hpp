#pragma once

#include <cstdint>
#include <optional>
#include <unordered_set>
#include <vector>

#include "survey/stream_walker.hpp"

namespace gpusim {

/// Reads ahead in the streams of running warps, to find how far each could skip.
class LoopScout {
 public:
  struct Place {
    std::uint64_t block = 0;  ///< An ordinal.
    unsigned warp = 0;
    std::uint64_t position = 0;
  };

  /// A later position at the same instruction, from which the warp can go on as it is.
  struct Landing {
    std::uint64_t position = 0;
    std::uint64_t barriers = 0;  ///< On the way there.
  };

  explicit LoopScout(const KernelReader& kernel);

  /// The first position, up to `limit`, at which the warp ends or does something that it has not
  /// done since `since`: another instruction, or an access with other lanes or another stride.
  std::uint64_t horizon(const Place& place, std::uint64_t since, std::uint64_t limit);
  /// The first from `target` on, if there is one before `limit`.
  std::optional<Landing> landing_from(const Place& place, std::uint64_t target,
                                      std::uint64_t limit);
  /// The first after exactly so many barriers.
  std::optional<Landing> landing_after(const Place& place, std::uint64_t barriers);
  /// Whether any warp that it has read makes accesses with no recurring pattern.
  bool saw_scattered_access() const { return saw_scattered_access_; }

 private:
  /// Of one instruction, for the warp in hand.
  struct Habit {
    std::uint64_t warp = 0;  ///< The last that executed it, counting from 1.
    std::uint64_t access = 0;
  };

  void open(const Place& place, std::uint64_t position);
  std::uint64_t read_access(std::uint32_t instruction);

  std::vector<std::uint8_t> address_sets_;
  StreamWalker walker_;
  WarpStream stream_;
  LaneArray lanes_{};
  std::uint64_t warps_read_ = 0;
  std::vector<Habit> habits_;
  std::unordered_set<std::uint64_t> accesses_;
  bool saw_scattered_access_ = false;
};

}  // namespace gpusim
