#pragma once

#include <string_view>

#include "base/text.hpp"

namespace gpusim {

/// Whether a list has a comma that can only be grouping digits, as in "512,1,024": the three digits
/// after it start with a zero.
inline bool has_thousands_comma(std::string_view list) {
  const auto has_digit_at = [list](std::size_t at) {
    return at < list.size() && is_digit(list[at]);
  };
  for (std::size_t at = list.find(",0", 1); at != std::string_view::npos;
       at = list.find(",0", at + 1)) {
    if (has_digit_at(at - 1) && has_digit_at(at + 2) && has_digit_at(at + 3) &&
        !has_digit_at(at + 4)) {
      return true;
    }
  }
  return false;
}

}  // namespace gpusim
