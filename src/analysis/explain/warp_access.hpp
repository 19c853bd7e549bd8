#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "isa/instruction.hpp"
#include "rules/banks.hpp"
#include "rules/coalescing.hpp"

namespace gpusim::explain {

/// All of a config that bears on one warp's access.
struct Hardware {
  std::string name;
  Banks banks;
  std::uint64_t shared_bytes = 0;
  Coalescing coalescing = Coalescing::Sectors;
  bool validated = true;

  /// "h100", or "g80 (not validated)".
  std::string label() const { return validated ? name : name + " (not validated)"; }
};

/// With no name.
Hardware hardware_of(const GpuConfig& gpu);

/// Wavefronts for shared and constant memory, and otherwise sectors.
struct Cost {
  std::uint64_t taken = 0;
  std::uint64_t ideal = 0;

  std::uint64_t excess() const { return taken - ideal; }
  Cost& operator+=(const Cost& more);
};

/// One instruction's access to memory, by one warp.
struct WarpAccess {
  Space space = Space::Shared;
  BankAccess kind = BankAccess::Load;
  unsigned bytes = kWordBytes;
  LaneMask mask = 0;
  LaneArray addresses{};
  bool bypasses_l1 = false;

  LaneAddresses lanes() const { return {.mask = mask, .offsets = &addresses}; }
  Cost cost(const Hardware& hardware) const;
  /// The rule by which it moves global, local or texture memory.
  Coalescing coalescing(const Hardware& hardware) const;
  /// The lines that these of its lanes move by a rule.
  Footprint footprint(Coalescing rule, LaneMask of_lanes = kAllLanes) const;
  /// The lowest address of an active lane.
  Address lowest() const;
  /// The bytes from each lane to the next, if at least two are active and that is always the same.
  std::optional<std::int64_t> stride() const;
};

bool moves_sectors(Space space);
/// "sector" or "wavefront".
std::string_view unit_of(Space space);
std::string_view name_of(Space space);
/// The space that `explain` takes by this name, if any.
std::optional<Space> space_named(std::string_view name);
/// "load", "store", "matrix access" or "atomic".
std::string_view name_of(BankAccess kind);
/// "0-7,16".
std::string list_lanes(LaneMask lanes);

}  // namespace gpusim::explain
