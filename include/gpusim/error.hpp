#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace gpusim {

/// A trace, config or argument that cannot be used. The message quotes the text at fault.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& cause) : std::runtime_error(cause) {}
  InputError(const std::string& file, std::uint64_t line, const std::string& cause)
      : InputError(file + ":" + std::to_string(line) + ": " + cause) {}
};

}  // namespace gpusim
