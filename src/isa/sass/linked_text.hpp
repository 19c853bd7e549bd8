// After separate compilation (-rdc), each function has a section of its own, and the driver patches
// addresses into the code when it loads it. This does the same to nvdisasm's text.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "isa/lanes.hpp"
#include "isa/sass/cubin.hpp"

namespace gpusim::sass {

/// The symbols of the functions that are not part of a kernel's section.
std::vector<std::uint32_t> separate_functions(const Cubin& cubin);

/// Gives the address of the symbol with that index, if it is known.
using SymbolAddresses = std::function<std::optional<Address>(std::uint32_t)>;

/// Joins the sections of `text` into the kernel's, and puts numbers for the symbols in the
/// instructions. Throws InputError.
std::string linked_text(const std::string& text, const std::string& kernel, const Cubin& cubin,
                        const SymbolAddresses& addresses);

}  // namespace gpusim::sass
