#pragma once

#include <optional>
#include <string_view>

namespace gpusim {

/// A number as it was printed, and how far rounding may have moved it.
struct Reading {
  double value = 0;
  double rounding = 0;  ///< Half of the last digit's worth.
};

/// Reads the numbers of one file, in whichever locale wrote them: "5,774.00", "2.508.800",
/// "1 024,5". Alone, "13,485" could be either of two numbers, so first show it the whole file.
class LocaleNumbers {
 public:
  /// Learns the decimal mark from a number that can be read in only one way.
  void observe(std::string_view text);

  /// Throws InputError if the text is no number, or is still ambiguous. A number that must be
  /// `whole` never is: a mark before its last three digits can only be grouping them.
  Reading read(std::string_view text, bool whole) const;

 private:
  bool saw_point_ = false;
  bool saw_comma_ = false;
};

}  // namespace gpusim
