#pragma once

#include "render/page.hpp"

namespace gpusim {

/// The style of the lane pictures, and the script that steps through one.
PageFiles picture_page_files();

}  // namespace gpusim
