#pragma once

#include <optional>
#include <string>
#include <vector>

#include "explain/warp_access.hpp"
#include "gpusim/kernel_info.hpp"

namespace gpusim::explain {

/// An access, as the user describes it.
struct Question {
  Space space = Space::Shared;
  BankAccess kind = BankAccess::Load;
  /// Declarations that each end in ';', and then an access or an index.
  std::string code;
  std::vector<std::string> definitions;  ///< Each is NAME=EXPRESSION.
  std::optional<std::string> condition;
  std::optional<unsigned> bytes;  ///< Else the width of the type that is accessed, or else 4.
  Address offset = 0;             ///< Of the array, from an aligned address.
  Dim3 block{kWarpSize};
  Dim3 grid;
  Dim3 block_index{0, 0, 0};
  unsigned warp = 0;
  /// For an access from a trace: each lane's value of the variable `i`.
  LaneArray recorded{};
  std::optional<LaneMask> recorded_lanes;

  unsigned warp_count() const;
  /// Throws InputError if no kernel could make such an access.
  void check() const;
};

/// "32,8" or "32x8". Dimensions that are left out are `least`, and none may be below it.
/// `what` names the text in an InputError.
Dim3 parse_shape(std::string_view text, std::string_view what, std::uint32_t least);

}  // namespace gpusim::explain
