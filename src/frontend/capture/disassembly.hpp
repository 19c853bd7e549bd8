#pragma once

#include <filesystem>

#include "capture/journal.hpp"
#include "capture/spool.hpp"

namespace gpusim::capture {

/// Throws, saying how to get it, if nvdisasm is not installed.
std::filesystem::path find_disassembler();

/// Replaces the spool's cubins with listings of the kernels that were recorded. A launch whose code
/// cannot be disassembled is given a failure, and keeps its cubin.
void disassemble(const Spool& spool, Journal& journal);

}  // namespace gpusim::capture
