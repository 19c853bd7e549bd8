#pragma once

#include <optional>
#include <span>
#include <string>

#include "isa/instruction.hpp"
#include "isa/tensor_map.hpp"
#include "trace/kernel_walk.hpp"

namespace gpusim {

/// The name under which a converted trace lists a kernel's tensor map.
std::string converted_map_name(std::size_t index);

/// An execution's action and arguments, as ArgumentForm reads them. Nothing if it has none, or if
/// those words would not give the very same sets.
std::optional<std::string> action_text(const Execution& execution, Operation operation,
                                       std::span<const TensorMap> maps);

}  // namespace gpusim
