// A program may name functions of CUDA that gpusim lacks, and never call them. Each gets a stub, so
// that the program links and only a real call is refused.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace gpusim::toolchain {

using Symbols = std::set<std::string>;

/// Whether it is a C function of CUDA or of one of NVIDIA's libraries.
bool is_cuda_symbol(std::string_view symbol);

/// C++ that defines each weakly, by a call of the client's gpusim_refuse. Those of NVTX do nothing.
std::string refusing_source(const Symbols& symbols);

}  // namespace gpusim::toolchain
