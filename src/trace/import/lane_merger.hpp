#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <unordered_map>
#include <vector>

#include "isa/lanes.hpp"
#include "trace/import/spool.hpp"
#include "trace/native/regrouper.hpp"

namespace gpusim {

/// The accesses of one kind that a warp's lanes make at once.
struct AccessGroup {
  std::uint32_t kind = 0;
  LaneMask mask = 0;
  LaneArray addresses{};
};

/// Rebuilds warps' instructions from their threads' accesses, in bounded memory. Only each thread's
/// own order matters, so threads may be interleaved in any way.
class LaneMerger {
 public:
  using Sink = std::function<void(WarpId, const AccessGroup&)>;

  void add(WarpId warp, unsigned lane, std::uint32_t kind, Address address);
  /// Hands over every instruction, warp by warp.
  void drain(const Sink& sink);

 private:
  struct Access {
    Address address = 0;
    std::uint64_t kind = 0;
  };
  using Cursors = std::vector<Spool<Access>::Cursor>;
  using LaneCounts = std::array<std::uint64_t, kWarpSize>;

  void merge_warp(WarpId warp, const Sink& sink);
  /// The lanes that go next, of those `unfinished`.
  LaneMask next_lanes(const Cursors& cursors, LaneMask unfinished) const;

  Regrouper by_warp_;
  /// One warp's accesses.
  std::array<Spool<Access>, kWarpSize> accesses_;
  /// How many of them each lane has left, in all and of each kind.
  LaneCounts left_{};
  std::unordered_map<std::uint64_t, LaneCounts> left_by_kind_;
};

}  // namespace gpusim
