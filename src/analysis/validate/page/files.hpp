#pragma once

#include "render/page.hpp"

namespace gpusim {

/// The script that lays out the page of a validation.
PageFiles validation_page_files();

}  // namespace gpusim
