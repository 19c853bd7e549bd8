// Deduces arrivals at named barriers from the barriers' counts. Every wait has a record and ended,
// so exactly as many warps arrived as its barrier lacks.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace gpusim::capture {

/// A warp's wait or arrival at a barrier, as far as it is known. All of a wait is.
struct BarrierUse {
  std::optional<std::uint8_t> number;
  std::optional<std::uint32_t> threads;
  bool waits = false;
  bool has_happened = true;  ///< False if its guard, or the way to it, is unknown.

  bool is_known() const { return has_happened && number && threads; }
};

/// Each warp's, in its program order.
using BlockBarrierUses = std::vector<std::vector<BarrierUse>>;

/// Makes known those of the doubtful arrivals that let every wait of the block end. The rest are
/// not needed. False if it finds no such choice.
bool deduce_arrivals(BlockBarrierUses& uses);

}  // namespace gpusim::capture
