#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "trace/event.hpp"

namespace gpusim {

/// Follows a trace's events in order, and checks what they do with graphs.
class GraphRules {
 public:
  /// Why the event cannot come next; nothing if it can.
  std::optional<std::string> take(const Event& event);
  /// The stream of the graph that has begun and not ended.
  std::optional<std::uint64_t> open_stream() const { return open_stream_; }

 private:
  std::optional<std::uint64_t> open_stream_;
};

}  // namespace gpusim
