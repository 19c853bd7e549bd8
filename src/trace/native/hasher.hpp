#pragma once

#include <cstdint>
#include <memory>

#include "trace/native/bytes.hpp"

namespace gpusim {

/// A 128-bit xxHash. Contents with equal ones are taken to be equal.
struct Fingerprint {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  bool operator==(const Fingerprint&) const = default;
};

Fingerprint fingerprint_of(ByteView bytes);

/// Takes the fingerprint of bytes that come in parts. Where they are cut makes no difference.
class Hasher {
 public:
  Hasher();
  Hasher(const Hasher&) = delete;
  Hasher& operator=(const Hasher&) = delete;
  ~Hasher();

  void add(ByteView bytes);
  /// Of what was added since the last call.
  Fingerprint take();

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace gpusim
