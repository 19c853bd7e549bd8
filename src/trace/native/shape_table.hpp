#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "isa/lanes.hpp"

namespace gpusim {

/// Collects the lane patterns that recur in a kernel. Shape 0 is all zeros: a broadcast.
class ShapeTable {
 public:
  ShapeTable();

  /// The same addresses, as a shape and a base if they can be; then `offsets` is null. `hint` is
  /// the shape that this instruction had last. Trying it first is fast, and gives an access under
  /// a partial mask the shape of the full one.
  LaneAddresses classify(const LaneAddresses& addresses, std::uint32_t& hint);

  const std::vector<LaneArray>& shapes() const { return shapes_; }

 private:
  bool fits(const LaneAddresses& addresses, int first_lane, std::uint32_t shape) const;
  std::uint32_t find_or_admit(const LaneAddresses& addresses);

  std::vector<LaneArray> shapes_;
  std::unordered_map<std::uint64_t, std::uint32_t> by_hash_;
  /// A direct-mapped table of the hashes of irregular patterns that have been seen once.
  std::vector<std::uint64_t> seen_once_;
};

}  // namespace gpusim
