// CUDA 12.9 kept only the newer place of this header.
#pragma once

#include <nvtx3/nvToolsExt.h>
