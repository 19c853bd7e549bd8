#include "runtime/messages.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/text.hpp"

namespace gpusim::runtime {

std::string Messages::at(const Origin& origin, const std::string& text) {
  const std::string where = place(origin);
  return where.empty() ? text : fmt::format("{}: {}", printable(where), text);
}

void Messages::say(const Log::Sink& sink, const std::string& text) {
  if (said_.insert(text).second) {
    program_.print("");
    sink(text);
  }
}

void Messages::warn_of_call(const Origin& origin, std::string_view cause, Status outcome) {
  if (cause.empty() || !mistakes_.emplace(origin.frames, outcome).second) {
    return;
  }
  std::string text = fmt::format("{} {}", printable(origin.api), cause);
  if (outcome != Status::Success && origin.is_runtime_call()) {
    text += fmt::format(". It returns {}", protocol::words_for(outcome).name);
  }
  warn(at(origin, text));
}

void Messages::hold_output(const std::string& text) {
  held_output_ += text;
  // A GPU would begin to lose output at about this size.
  if (held_output_.size() > protocol::kWindowBytes) {
    deliver_output();
  }
}

void Messages::deliver_output() {
  if (holds_output()) {
    program_.print(std::exchange(held_output_, {}));
  }
  if (!held_assertion_.empty()) {
    program_.print_error(std::exchange(held_assertion_, {}));
  }
}

}  // namespace gpusim::runtime
