// Config keys and metrics in a few words, for titles, axes and menus. A label is derived from its
// key, so a new key, or one that a policy declares, has one from the start.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/key.hpp"
#include "gpusim/results.hpp"

namespace gpusim {

struct Label {
  std::string words;  ///< As within a sentence: "bytes read from DRAM".
  std::string unit;   ///< Empty for counts, ratios and names.
  std::string key;    ///< What a user types for it, if anything.

  /// "Bytes read from DRAM".
  std::string heading() const;
  /// "L2 size (MiB)". A unit that the words already give is left out.
  std::string title() const;
  /// "50 MiB".
  std::string with_unit(std::string_view number) const;
  /// "L2 size = 50 MiB"; with no words, the value alone.
  std::string setting(std::string_view value) const;
};

/// A label, and how many of the quantity's own units make one of the label's.
struct ScaledLabel {
  Label label;
  double unit_size = 1;

  /// In the label's unit, without naming it.
  std::string number(double amount) const;
};

/// Its unit is the largest in which all the amounts are short numbers.
ScaledLabel label_of(const Key& key, const std::vector<double>& amounts);
/// Its unit suits values up to `most`.
ScaledLabel label_of(const MetricDefinition& metric, double most = 0);

}  // namespace gpusim
