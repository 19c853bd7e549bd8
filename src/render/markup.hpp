#pragma once

#include <string>
#include <string_view>

namespace gpusim {

/// Text made safe inside an HTML or SVG element, or inside a quoted attribute.
std::string escape_markup(std::string_view text);

}  // namespace gpusim
