#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace gpusim {

/// Something that a thread must not do. Whoever catches it adds which thread, and where.
struct Fault : std::runtime_error {
  /// As finely as CUDA's error codes tell them apart.
  enum class Kind : std::uint8_t {
    Other,
    IllegalAddress,
    Misaligned,
    IllegalInstruction,
    Assertion,
    Trap,
    Hang,
    Unsupported,  ///< The thread may be right, but gpusim cannot execute it.
  };

  Fault(unsigned faulty_lane, const std::string& cause, Kind its_kind = Kind::Other)
      : std::runtime_error(cause), lane(faulty_lane), kind(its_kind) {}

  unsigned lane;
  Kind kind;
};

}  // namespace gpusim
