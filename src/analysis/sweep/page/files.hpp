#pragma once

#include "render/page.hpp"

namespace gpusim {

/// The style and the script of a sweep's page.
PageFiles sweep_page_files();

}  // namespace gpusim
