#pragma once

#include <string>
#include <vector>

#include "gpusim/kernel_info.hpp"

namespace gpusim {

/// The places, ascending, of the kernels that any of the choices names; all, if there are none.
///
/// A choice is a list of launch numbers and ranges ("3", "2-5,9", "40-"), or else a name. A name
/// picks the kernels that are called just that, or failing those, the ones with it in their name.
/// Throws InputError for a choice that picks nothing.
std::vector<std::size_t> select_kernels(const std::vector<KernelInfo>& kernels,
                                        const std::vector<std::string>& choices);

}  // namespace gpusim
