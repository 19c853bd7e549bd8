// The frame of every HTML page. A page is one file, and may fetch nothing.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "base/embedded_file.hpp"

namespace gpusim {

/// A module's styles and scripts, which gpusim_embed_files has built in under their file names.
using PageFiles = std::span<const EmbeddedFile>;

/// Those in render/pages/, which every page has before its own.
PageFiles common_page_files();
/// The text of all the files whose names end in `suffix`, in order.
std::string concatenate(std::initializer_list<PageFiles> groups, std::string_view suffix);

/// The page up to and including the heading inside <main>, with the styles among `files`.
std::string page_opening(std::string_view title, std::string_view subtitle,
                         std::initializer_list<PageFiles> files);
/// An element that holds JSON for the scripts. No text in the JSON can close the element.
std::string page_data(std::string_view id, std::string_view json);
/// The rest of the page, with the scripts among `files`.
std::string page_closing(std::initializer_list<PageFiles> files);

}  // namespace gpusim
