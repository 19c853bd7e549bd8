#pragma once

#include <string>

#include "emulate/execute/variables.hpp"
#include "isa/ptx/module.hpp"
#include "isa/sass/cubin.hpp"

namespace gpusim::ptx {

/// PTX that declares a cubin's kernels and variables, with no instructions. A launch is described
/// and checked against that, whichever kind of file it came from. Throws InputError.
std::string outline_of(const sass::Cubin& cubin);

/// A kernel's variables in shared memory, at the offsets that the assembler gives them. It packs a
/// kernel's own in the order of their declarations, and the dynamic array comes last. Nothing is
/// known of static ones if those do not add up to `static_bytes`.
std::vector<Buffer> shared_variables_of(const Module& module, std::string_view kernel,
                                        Word static_bytes);

}  // namespace gpusim::ptx
