// A sweep's axes and points as its plots name them: in words, with units.
#pragma once

#include <string>
#include <vector>

#include "gpusim/sweep.hpp"
#include "render/labels/labels.hpp"

namespace gpusim::sweep {

struct AxisWords {
  Label label;
  std::vector<std::string> levels;  ///< Printable. Amounts are numbers in the label's unit.
};

AxisWords words_of(const Axis& axis);

/// "half, L2 size = 50 MiB". Axes in `without` are left out.
std::string baseline_in_words(const Plan& plan, const std::vector<std::size_t>& without);
/// Results::describe_baseline, with every key in words.
std::string baseline_in_words(const Results& results);

}  // namespace gpusim::sweep
