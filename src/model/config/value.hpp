#pragma once

#include <string>
#include <string_view>

#include "config/key.hpp"

namespace gpusim {

/// Reads a value as it was typed. Throws InputError naming the key, what it allows and, where there
/// is one, the nearest valid value.
double parse_value(const Key& key, std::string_view text);

/// Writes a value so that parse_value reads it back exactly, in the unit that people would choose.
std::string format_value(const Key& key, double value);

/// The same for an amount of any kind but Boolean and Choice, such as "50MiB".
std::string format_amount(ValueKind kind, double value);

/// What a key allows, such as "1KiB to 4GiB".
std::string describe_allowed(const Key& key);

}  // namespace gpusim
