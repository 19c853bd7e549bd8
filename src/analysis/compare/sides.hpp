#pragma once

#include "gpusim/compare.hpp"
#include "gpusim/error.hpp"

namespace gpusim::what_if {

constexpr Both<std::string_view> kSideNames = {"A", "B"};

/// Calls `work`, and puts the side's name before the message of any InputError.
template <typename Work>
auto naming_the_side(unsigned side, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError("side " + std::string(kSideNames[side]) + ": " + error.what());
  }
}

}  // namespace gpusim::what_if
