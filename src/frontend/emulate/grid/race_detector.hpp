// Finds two warps that touch the same shared memory, one of them writing, with no barrier between.
// Barriers order the warps by vector clocks, since a named one may join only some of them. Lanes of
// one warp are not compared: machine code has no trace of a __syncwarp that the warp did not need.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "emulate/grid/finding.hpp"
#include "emulate/grid/steps.hpp"

namespace gpusim::ptx {

class RaceDetector {
 public:
  static constexpr unsigned kMostWarps = 32;
  /// For each warp, the last of its intervals between barriers that is known to be over.
  using Clock = std::array<std::uint32_t, kMostWarps>;

  struct Access {
    unsigned warp = 0;
    Location location;
    AccessKind kind = AccessKind::Read;
    unsigned bytes = 0;
    LaneMask lanes = 0;
    const LaneArray& offsets;
  };

  /// `granule` is the narrowest access to `shared`, up to 4 bytes.
  void start_block(std::span<const std::uint8_t> shared, unsigned granule, unsigned warps);

  /// After the access has been made.
  void observe(const Access& access);
  /// A warp has fenced or polled, so the program may order its accesses by flags or locks. Nothing
  /// is reported until the whole block meets again.
  void excuse() { is_excused_ = true; }

  /// Adds what the warp has done to a barrier's clock, and starts its next interval.
  void arrive(unsigned warp, Clock& barrier);
  void depart(unsigned warp, const Clock& barrier);
  /// When every warp has arrived or exited. Returns the races since the last time.
  std::vector<Finding> meet();

 private:
  struct Touch {
    Deed deed;
    std::uint32_t interval = 0;

    unsigned warp() const { return deed.thread / kWarpSize; }
  };

  struct Cell {
    Touch write;
    Touch other_atomic;          ///< If that is an atomic, the last by another warp.
    std::array<Touch, 2> reads;  ///< The last, and the last by another warp.
    std::uint32_t value = 0;
    std::uint32_t writers = 0;  ///< The warps that have stored that value, with no barrier between.
  };

  bool is_unordered(const Touch& earlier, unsigned warp) const {
    return earlier.interval > clocks_[warp][earlier.warp()] && earlier.warp() != warp;
  }
  void read(Cell& cell, const Touch& touch, Word offset);
  void write(Cell& cell, const Touch& touch, Word offset);
  void report(const Touch& later, const Touch& earlier, Word offset);
  bool is_part_of_atomic(const Deed& deed) const;

  std::span<const std::uint8_t> shared_;
  unsigned granule_ = 4;
  unsigned warps_ = 0;
  std::vector<Cell> cells_;
  std::array<Clock, kMostWarps> clocks_{};
  std::uint32_t last_interval_ = 0;
  std::vector<Finding> races_;
  /// Reads that an atomic on the same word followed, as in a compare-and-swap loop.
  std::vector<Location> reads_before_atomics_;
  bool is_excused_ = false;
};

}  // namespace gpusim::ptx
