#pragma once

#include <span>

#include "runtime/call.hpp"

namespace gpusim::runtime {

/// A result of any length, for the client's fetch(). If there is too little room, the client makes
/// more and calls again, so a handler that takes one must change nothing.
struct Reply {
  template <typename Container>
  void give(const Container& items) {
    const std::span bytes(reinterpret_cast<const std::uint8_t*>(items.data()),
                          items.size() * sizeof(typename Container::value_type));
    size = bytes.size();
    if (!bytes.empty() && bytes.size() <= room.bytes) {
      program.write(room.address, bytes);
    }
  }

  Program& program;
  protocol::Range room;
  Out<Word> size;
};

template <>
struct Argument<Reply> {
  static Reply read(Call& call) {
    return {call.program, Argument<protocol::Range>::read(call), Argument<Out<Word>>::read(call)};
  }
};

}  // namespace gpusim::runtime
