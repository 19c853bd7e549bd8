#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/ptx/module.hpp"

namespace gpusim::ptx {

struct Parameter {
  std::string declared;  ///< Its C++ type, or its PTX type where the name is not mangled.
  Word bytes = 0;
  std::optional<Type> number;  ///< How a plain number is read; nothing if it cannot take one.
  bool takes_address = false;
  bool may_be_float = false;  ///< Newer compilers declare floats as plain bits.
};

std::vector<Parameter> parameters_of(const Routine& kernel);
/// Such as "scale(float*, int)".
std::string signature_of(const Routine& kernel);

/// The kernels that a name may mean, from the most exact way of writing it that any fit.
std::vector<const Routine*> kernels_named(const Module& module, const std::string& name);
/// Throws InputError, listing the kernels, unless there is exactly one.
const Routine& choose_kernel(const Module& module, const std::optional<std::string>& name,
                             std::string_view source);

}  // namespace gpusim::ptx
