#pragma once

#include <cstdint>

#include "policy/policy.hpp"

namespace gpusim::policy {

/// One piece of memory to place. Pieces are interleaved in rounds: consecutive pieces of a round go
/// one to each of `count` places.
struct Deal {
  enum class Places : std::uint8_t { Partitions, Slices, Channels, Banks };

  Places places = Places::Partitions;
  std::uint32_t count = 1;
  std::uint64_t round = 0;
  std::uint32_t position = 0;  ///< Of the piece in its round, from 0 to `count` - 1.
};

/// Chooses where each piece of memory lives. All parts share one object, so it has no counters.
class AddressMapping : public Policy {
 public:
  static constexpr Kind kKind = Kind::AddressMapping;

  /// Taken modulo the count. No two pieces of a round should have the same place.
  virtual std::uint64_t place(const Deal& deal) const = 0;
};

}  // namespace gpusim::policy
