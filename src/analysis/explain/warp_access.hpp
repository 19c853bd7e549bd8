#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "gpusim/sites.hpp"
#include "isa/instruction.hpp"
#include "rules/banks.hpp"
#include "rules/coalescing.hpp"

namespace gpusim::explain {

/// The parts of a config that affect one warp's access.
struct Hardware {
  std::string name;
  Banks banks;
  std::uint64_t shared_bytes = 0;
  Coalescing coalescing = Coalescing::Sectors;
  std::string status = "validated";  ///< As Config::status() gives it.
  unsigned tag_banks = 1;
  bool has_tma = false;
};

/// Leaves the name empty.
Hardware hardware_of(const GpuConfig& gpu);

/// One instruction's access to memory, by one warp.
struct WarpAccess {
  Space space = Space::Shared;
  BankAccess kind = BankAccess::Load;
  unsigned bytes = kWordBytes;
  LaneMask mask = 0;
  LaneArray addresses{};
  bool bypasses_l1 = false;
  bool counts_lanes = false;  ///< An atomic increment, which the banks serve as they do a store.

  LaneAddresses lanes() const { return {.mask = mask, .offsets = &addresses}; }
  /// In wavefronts for shared and constant memory, and otherwise in sectors.
  AccessCost cost(const Hardware& hardware) const;
  /// The rule by which it moves global, local or texture memory.
  Coalescing coalescing(const Hardware& hardware) const;
  /// The lines that some of its lanes move under a coalescing rule.
  Footprint footprint(Coalescing rule, LaneMask of_lanes = kAllLanes) const;
  /// The lowest address of an active lane.
  Address lowest() const;
  /// The bytes from each lane to the next, if at least two are active and that is always the same.
  std::optional<std::int64_t> stride() const;
};

inline bool moves_sectors(Space space) {
  return space != Space::Shared && space != Space::Constant;
}
std::string_view name_of(Space space);
/// "load", "store", "matrix access" or "atomic".
std::string_view name_of(BankAccess kind);
// The inverses of those two. They throw InputError.
Space space_named(std::string_view name);
BankAccess kind_named(std::string_view name);
/// "0-7,16".
std::string list_lanes(LaneMask lanes);

}  // namespace gpusim::explain
