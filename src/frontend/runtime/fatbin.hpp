#pragma once

#include <string_view>

#include "emulate/launch/loaded_module.hpp"

namespace gpusim::runtime {

/// The code to execute from a fatbin, a cubin or PTX text. Of a fatbin's entries, it takes the
/// cubin for sm_80 to sm_90 and the PTX that suit the architecture best. Throws InputError.
ptx::DeviceCode device_code_in(std::string_view image, std::uint32_t architecture);

}  // namespace gpusim::runtime
