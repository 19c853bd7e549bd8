// The ways in which a call can fail.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "runtime/client/protocol.hpp"
#include "runtime/client/status.hpp"

namespace gpusim::runtime {

using protocol::Status;
using Word = std::uint64_t;
/// A stream, an event or another object of the server's, as the program holds it.
using Handle = std::uint64_t;

/// The call returns `status`, and the program goes on. A cause is for a mistake that the user
/// should hear of, and continues the call's name: "writes past the end of 'd_a'".
struct CudaError : std::runtime_error {
  explicit CudaError(Status code, const std::string& cause = "")
      : std::runtime_error(cause), status(code) {}

  Status status;
};

inline void require(bool condition, Status otherwise = Status::InvalidValue) {
  if (!condition) {
    throw CudaError(otherwise);
  }
}

/// The program has died, or is to end at once. Any InputError also ends it, with that message.
struct ProgramEnded {};

}  // namespace gpusim::runtime
