#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "isa/sass/listing.hpp"

namespace gpusim::capture {

struct CubinKernel {
  std::uint32_t symbol = 0;  ///< Its index, by which nvdisasm disassembles it alone.
  KernelResources resources;
};

/// Throws InputError if the file is not a cubin with that kernel.
CubinKernel find_in_cubin(const std::filesystem::path& cubin, const std::string& name);

}  // namespace gpusim::capture
