#pragma once

#include <string_view>

namespace gpusim {

/// A text file that gpusim_embed_files, in cmake/Embed.cmake, has built into the program.
struct EmbeddedFile {
  std::string_view name;  ///< Its stem, or its path from the ROOT that was given.
  std::string_view text;
};

}  // namespace gpusim
