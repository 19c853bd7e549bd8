// What the arguments of one execution must obey. A file can hold any numbers, so whoever acts on
// them checks them first.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "isa/arguments.hpp"
#include "isa/instruction.hpp"

namespace gpusim {

/// What a kernel's arguments may refer to.
struct ArgumentLimits {
  std::span<const TensorMap> tensor_maps;
  unsigned cluster_blocks = 1;
};

// Each says what is wrong, if anything is.
std::optional<std::string> cluster_address_fault(Address address, const ArgumentLimits& limits);
std::optional<std::string> bulk_copy_fault(const BulkCopy& copy, const ArgumentLimits& limits);
std::optional<std::string> mbarrier_action_fault(const MbarrierAction& action);

/// Applies those to an execution's sets. Any other instruction has no fault, nor has an empty set.
std::optional<std::string> arguments_fault(const Instruction& instruction,
                                           std::span<const LaneAddresses> sets,
                                           const ArgumentLimits& limits);

}  // namespace gpusim
