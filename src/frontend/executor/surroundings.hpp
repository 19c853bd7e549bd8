// What lies outside a warp's registers. With no GPU that is the memory of an emulated device; in a
// capture it is what the hardware recorded.
#pragma once

#include <array>
#include <span>

#include "executor/op.hpp"
#include "isa/fault.hpp"
#include "isa/instruction.hpp"
#include "isa/texture_fetch.hpp"

namespace gpusim::sass {

/// One register of a warp.
using Row = std::array<std::uint32_t, kWarpSize>;
using LanePointers = std::array<std::uint8_t*, kWarpSize>;

struct Access {
  enum class Kind : std::uint8_t { Read, Write, Update };

  Kind kind = Kind::Read;
  Space space = Space::None;  ///< None if the address decides.
  unsigned bytes = 0;
  LaneMask lanes = 0;
  LaneArray addresses;  ///< In constant memory, bank * kConstantBankBytes + offset.
  /// If set, how many of the bytes each lane touches. They still align its address.
  const Row* used_bytes = nullptr;
};

using gpusim::Texels;
using gpusim::TextureFetch;

/// Any of these may throw Fault.
class Surroundings {
 public:
  virtual ~Surroundings() = default;

  /// One that is not a function of the lane alone, such as "SR_TID.X" or "SR_CLOCKLO".
  virtual Row special_register(Name name) = 0;
  /// The bytes that each lane accesses. An asynchronous copy asks for its source, then its target.
  virtual LanePointers locate(const Access& access) = 0;
  /// Space::Cluster is the shared memory of another block.
  virtual Space space_of(Address generic) const = 0;
  /// Also loads from and stores to surfaces.
  virtual Texels fetch(const TextureFetch& fetch) = 0;
};

}  // namespace gpusim::sass
