#pragma once

#include <functional>
#include <string_view>

namespace gpusim {

/// Receives what a long workflow has to say while it runs, a line at a time. By default the lines
/// are dropped: the library itself prints nothing.
struct Log {
  using Sink = std::function<void(std::string_view line)>;

  Sink detail = [](std::string_view) {};  ///< What the command shows only with --verbose.
  Sink note = [](std::string_view) {};
  Sink warning = [](std::string_view) {};
};

}  // namespace gpusim
