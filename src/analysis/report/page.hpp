// What every HTML page is made of. A page is one file, and may fetch nothing.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/embedded_file.hpp"

namespace gpusim {

/// The styles and scripts in pages/.
std::span<const EmbeddedFile> page_files();
/// One of them, by its name without the suffix.
std::string_view page_file(std::string_view name);

/// Up to and including the heading inside <main>. `style` names what it needs besides page.css.
std::string page_opening(std::string_view title, std::string_view subtitle,
                         std::string_view style = "picture");
/// An element that holds JSON for the scripts, and that no text in the JSON can close.
std::string page_data(std::string_view id, std::string_view json);
/// The rest, with these scripts after the common ones.
std::string page_closing(const std::vector<std::string_view>& scripts);

}  // namespace gpusim
