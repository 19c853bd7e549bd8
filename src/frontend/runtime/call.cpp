#include "runtime/call.hpp"

#include <algorithm>

#include "gpusim/error.hpp"

namespace gpusim::runtime {
namespace {

/// The program may have written over the client's memory, or have been linked by another build.
[[noreturn]] void refuse_garbled_call() {
  throw InputError(
      "the program's runtime sent a call that gpusim does not understand; if another version of "
      "gpusim linked the program, link it again");
}

void append_result(protocol::Values& values, const void* bytes, std::size_t size) {
  const auto length = static_cast<std::uint32_t>(size);
  if (values.size + sizeof length + size > protocol::kMostValueBytes) {
    throw std::logic_error("a call's results do not fit in its answer");
  }
  std::memcpy(values.bytes + values.size, &length, sizeof length);
  std::memcpy(values.bytes + values.size + sizeof length, bytes, size);
  values.size += static_cast<std::uint32_t>(sizeof length + size);
}

}  // namespace

Origin origin_of(const protocol::ClientMessage& message) {
  return {{message.api, strnlen(message.api, sizeof message.api)},
          {message.frames, message.frames + std::min(message.frame_count, protocol::kMostFrames)}};
}

Call::Call(Device& served, Program& caller, const protocol::ClientMessage& message)
    : device(served),
      program(caller),
      origin(origin_of(message)),
      thread(message.thread),
      per_thread_stream(message.per_thread_stream),
      arguments_(message.arguments.bytes,
                 std::min(message.arguments.size, protocol::kMostValueBytes)),
      results_{} {}

const std::uint8_t* Call::next_argument(std::size_t bytes) {
  std::uint32_t size = 0;
  if (arguments_.size() < sizeof size + bytes) {
    refuse_garbled_call();
  }
  std::memcpy(&size, arguments_.data(), sizeof size);
  if (size != bytes) {
    refuse_garbled_call();
  }
  const std::uint8_t* const value = arguments_.data() + sizeof size;
  arguments_ = arguments_.subspan(sizeof size + bytes);
  return value;
}

void Call::add_result(Word address, const void* bytes, std::size_t size) {
  append_result(results_, &address, sizeof address);
  append_result(results_, bytes, size);
}

const Api::Handler& Api::find(std::string_view operation) const {
  const auto found = handlers_.find(operation);
  if (found == handlers_.end()) {
    refuse_garbled_call();
  }
  return found->second;
}

}  // namespace gpusim::runtime
