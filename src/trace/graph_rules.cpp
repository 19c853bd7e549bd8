#include "trace/graph_rules.hpp"

#include <fmt/core.h>

namespace gpusim {

std::optional<std::string> GraphRules::take(const Event& event) {
  using enum Event::Kind;
  if (!open_stream_) {
    if (event.kind == GraphEnd) {
      return "a graph ends that has not begun";
    }
    if (event.kind == GraphBegin) {
      open_stream_ = event.stream;
    }
    return std::nullopt;
  }
  if (event.kind == GraphBegin) {
    return "a graph cannot begin inside another";
  }
  if (is_synchronization(event)) {
    return "the host cannot synchronise inside a graph";
  }
  if (event.kind == NonBlocking) {
    return "a graph's branch cannot be made non-blocking";
  }
  if (event.kind == GraphEnd) {
    if (event.stream != *open_stream_) {
      return fmt::format("a graph that began in stream {} ends in stream {}", *open_stream_,
                         event.stream);
    }
    open_stream_.reset();
  }
  return std::nullopt;
}

}  // namespace gpusim
