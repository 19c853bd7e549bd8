#pragma once

#include <string>

#include "runtime/device.hpp"

namespace gpusim::runtime {

/// Why a signal ended the program, and where it was: a message.
std::string describe_signal(Device& device, int signal, bool interrupted);

}  // namespace gpusim::runtime
