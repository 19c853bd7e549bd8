#pragma once

#include <cstdint>

#include "base/bits.hpp"

namespace gpusim {

/// `condition ? yes : no` for a condition that the host would often mispredict. The compiler is
/// free to make a branch of the operator, but not of these masks.
template <typename Value>
constexpr Value choose(bool condition, Value yes, Value no) {
  const auto other = static_cast<std::uint64_t>(no);
  return static_cast<Value>(other ^
                            ((other ^ static_cast<std::uint64_t>(yes)) & all_or_none(condition)));
}

}  // namespace gpusim
