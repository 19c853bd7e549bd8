#pragma once

#include "emulate/launch/values.hpp"
#include "isa/tensor_descriptor.hpp"

namespace gpusim::ptx {

/// Reads the "map+64x8+swizzle128" that makes a tensor map of an array. Its address is left to the
/// caller. Throws InputError.
TensorDescriptor parse_map_argument(std::string_view settings, const ArraySpec& array);

}  // namespace gpusim::ptx
