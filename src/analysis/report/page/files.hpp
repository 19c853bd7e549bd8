#pragma once

#include "render/page.hpp"

namespace gpusim {

/// The style and the scripts that lay out the report of a run.
PageFiles run_page_files();

}  // namespace gpusim
