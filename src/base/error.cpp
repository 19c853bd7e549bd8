#include "gpusim/error.hpp"

#include <fmt/core.h>

namespace gpusim {

InputError::InputError(const std::string& cause) : std::runtime_error(cause) {}

InputError::InputError(const std::string& file, std::uint64_t line, const std::string& cause)
    : std::runtime_error(fmt::format("{}:{}: {}", file, line, cause)) {}

}  // namespace gpusim
