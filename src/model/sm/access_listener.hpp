#pragma once

#include <cstdint>

#include "interconnect/messages.hpp"
#include "sim/time.hpp"
#include "sm/decoded.hpp"

namespace gpusim {

/// Which execution of which instruction made an access.
struct AccessOrigin {
  std::uint32_t instruction : kInstructionBits = 0;
  std::uint32_t launch : kLaunchBits = 0;
  std::uint16_t warp = 0;
  std::uint8_t copy_group = 0;
  std::uint8_t copy_epoch = 0;  ///< See AsyncState::copy_epoch.
};

/// What the LSU and the L1 tell the rest of their SM.
class AccessListener {
 public:
  virtual ~AccessListener() = default;

  /// An access has passed the tag stage, so there is room for another in its scheduler's queue.
  virtual void left_queue(unsigned warp, Pipe pipe, Cycle now) = 0;
  /// An access has left the LSU. What it loaded can be used from `ready`.
  virtual void finished(const AccessOrigin& origin, Cycle ready, Cycle now) = 0;
  virtual void bulk_data_arrived(std::uint32_t copy, SectorMask sectors, Cycle now) = 0;
  /// One more write is on its way to the L2.
  virtual void write_sent(unsigned warp, unsigned launch) = 0;
  virtual void write_acknowledged(const Reply& reply, Cycle now) = 0;
};

}  // namespace gpusim
