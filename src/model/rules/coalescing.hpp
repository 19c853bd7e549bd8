// How one warp's access to global or local memory becomes lines and sectors. There are three rules:
//
//   Sectors  The warp moves the sectors that its lanes touch.
//   Lines    Compute capability 2.x. A load through the L1 moves whole lines, in a request for each
//            128 bytes that the lanes want: a warp, a half-warp or a quarter.
//   Strict   Compute capability 1.0 and 1.1. A half-warp moves one whole segment if it is in
//            sequence; otherwise each lane moves a sector of its own.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "config/gpu_config.hpp"
#include "rules/sectors.hpp"

namespace gpusim {

/// The part of an access that falls in one line.
struct LineAccess {
  Line line = 0;
  ByteMask bytes;
  SectorMask sectors = 0;
  /// For each sector, the most lanes beyond the first that start at one address in it.
  std::array<std::uint8_t, kSectorsPerLine> repeats{};

  /// An atomic updates a sector at a time, and one address once at a time.
  unsigned atomic_updates() const {
    return count_sectors(sectors) + repeats[0] + repeats[1] + repeats[2] + repeats[3];
  }
  unsigned atomic_rounds() const { return 1U + *std::max_element(repeats.begin(), repeats.end()); }
};

/// All that an access touches.
struct Footprint {
  std::vector<LineAccess> lines;  ///< In the order of the first lane in each.
  unsigned sectors = 0;
  unsigned ideal_sectors = 0;  ///< What the same bytes would need, side by side.
  /// Under the rules Lines and Strict, each of `lines` is a transaction, and a line may recur.
  /// These are the lanes of the request that made each. Empty under the rule Sectors.
  std::vector<LaneMask> transactions;
};

/// Which way an access goes, as far as that decides its rule.
enum class AccessWay : std::uint8_t { LoadThroughL1, Texture, Other };

/// The rule for one access on a GPU whose rule is `rule`.
constexpr Coalescing rule_for(Coalescing rule, AccessWay way) {
  const bool exempt =
      way == AccessWay::Texture || (rule == Coalescing::Lines && way != AccessWay::LoadThroughL1);
  return exempt ? Coalescing::Sectors : rule;
}

/// Lanes may be misaligned; one that straddles two sectors touches both.
void coalesce(const LaneAddresses& addresses, unsigned bytes, Footprint& footprint,
              Coalescing rule = Coalescing::Sectors);

/// Local addresses are private to each thread. The warp's copies of each 4-byte word lie side by
/// side in one line, so lines count from the start of the warp's own area.
void coalesce_local(const LaneAddresses& addresses, unsigned bytes, Footprint& footprint,
                    Coalescing rule = Coalescing::Sectors);

/// Under the rule Lines, how many consecutive lanes make one request.
unsigned lanes_per_request(unsigned bytes);

/// Whether a half-warp meets the rule Strict, or else the first reason why not.
enum class Sequence : std::uint8_t {
  Kept,
  TooNarrow,   ///< The lanes' words have under 4 bytes.
  OutOfOrder,  ///< Lane k does not take the k-th word from some start.
  Misaligned,  ///< That start is not the start of a segment.
};
/// `half` has the active lanes of one half-warp, and at least one.
Sequence sequence_of(const LaneAddresses& half, unsigned bytes);
/// Where the half-warp's lane 0 would be if it were in sequence, going by its first active lane.
Address start_of_sequence(const LaneAddresses& half, unsigned bytes);

/// The aligned unit in which a rule moves memory for lanes of this width: a sector, a line, or a
/// half-warp's segment.
constexpr unsigned alignment_under(Coalescing rule, unsigned bytes) {
  if (rule == Coalescing::Strict) {
    return std::min(kHalfWarpSize * bytes, kLineBytes);
  }
  return rule == Coalescing::Lines ? kLineBytes : kSectorBytes;
}

/// The cycles that the lines, each moved by `shift` lines, take in an L1 tag stage of 1, 2 or 4
/// banks. A bank looks up one line a cycle, and whole transactions take a cycle each.
unsigned tag_wavefronts(const Footprint& footprint, unsigned banks, Line shift = 0);

/// The passes through the L1's data array for an access of up to 8 bytes a lane. It gets the lines
/// four at a time, and each four take as many passes as the most that use one bank.
unsigned data_wavefronts(const Footprint& footprint);

}  // namespace gpusim
