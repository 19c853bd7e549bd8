// What is said of an access that is misaligned or out of bounds.
#pragma once

#include <string>

#include "emulate/execute/buffer.hpp"

namespace gpusim::ptx {

enum class AccessKind : std::uint8_t { Read, Write, Update };

/// "reads", "writes" or "updates".
const char* verb_of(AccessKind kind);

struct StrayAccess {
  unsigned lane = 0;
  AccessKind kind = AccessKind::Read;
  unsigned bytes = 0;
  Space space = Space::Global;
  Address address = 0;
  /// What it missed, or null. It may stand for all of a block's shared memory or the like.
  const Buffer* owner = nullptr;
  /// In place of the owner's name, as in "its local memory".
  const char* description = nullptr;

  /// Whether it is a read so close to its buffer that a GPU, which guards only whole pages, would
  /// let it pass.
  bool is_near_read() const;
  /// Where a trace has it, if it is let pass.
  Address traced_address() const;
  Fault fault() const;
};

}  // namespace gpusim::ptx
