#pragma once

#include <cstdint>

namespace gpusim {

enum class RequestKind : std::uint8_t { Read, Write, Atomic, Reduction, Prefetch };

namespace policy {

/// What a policy sees of a request for one line. A prefetch has the PC, warp and SM of the load
/// that set it off. What the L2 writes back or fills for itself has none, and they are 0.
struct RequestView {
  std::uint64_t line = 0;    ///< The address divided by 128.
  std::uint8_t sectors = 0;  ///< A bit for each of the line's four sectors.
  RequestKind kind = RequestKind::Read;
  std::uint32_t pc = 0;
  std::uint16_t warp = 0;  ///< Its slot in the SM.
  std::uint16_t sm = 0;
  bool evict_first = false;  ///< The instruction says that the line will not be used again.
};

}  // namespace policy
}  // namespace gpusim
