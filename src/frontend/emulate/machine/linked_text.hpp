// After separate compilation (-rdc), each function has a section of its own, and the driver patches
// addresses into the code when it loads it. This does the same to nvdisasm's text.
#pragma once

#include <string>
#include <vector>

#include "emulate/machine/cubin_variables.hpp"

namespace gpusim::ptx {

/// The symbols of the functions that are not part of a kernel's section.
std::vector<std::uint32_t> separate_functions(const sass::Cubin& cubin);

/// Joins the sections of `text` into the kernel's, and puts numbers for the symbols in the
/// instructions. Throws InputError.
std::string linked_text(const std::string& text, const std::string& kernel,
                        CubinVariables& variables);

}  // namespace gpusim::ptx
