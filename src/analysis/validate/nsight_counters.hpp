#pragma once

#include <optional>
#include <string_view>

#include "validate/locale_number.hpp"

namespace gpusim {

/// A counter of Nsight Compute that gives one of a kernel's metrics.
struct CounterMeaning {
  std::string_view metric;  ///< Its key, or the counter's own name if it is only a part of one.
  double factor = 1;        ///< 32 for sectors that stand in for bytes.
  bool defining = true;     ///< False for an older name or a label, which the real name overrules.
};

/// By the counter's name, its name in an old version, or its label on the details page.
std::optional<CounterMeaning> meaning_of(std::string_view counter);

/// A cell in its metric's unit, with any scale such as "Kbyte" applied. Throws InputError.
Reading read_counter(const CounterMeaning& meaning, std::string_view text, std::string_view unit,
                     const LocaleNumbers& numbers);

}  // namespace gpusim
