#pragma once

#include <string>

namespace gpusim {

/// A kernel's name, mangled or not, without its return type, namespaces and parameters:
/// "scale<float, 4>" for "void lib::scale<float, 4>(float*)".
std::string short_kernel_name(const std::string& name);

/// The same without its template arguments: "scale".
std::string base_kernel_name(const std::string& name);

}  // namespace gpusim
