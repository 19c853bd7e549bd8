#pragma once

#include <algorithm>
#include <string>

namespace gpusim {

/// Whether a source file is the compiler's the toolkit's or Triton's, whose lines tell the user
/// little.
inline bool is_system_header(const std::string& path) {
  const auto marks = {"/usr/include/",  "/include/c++/",   "/lib/clang/",    "-linux/include/",
                      "/cuda/include/", "/local/cuda-",    "/include/cccl/", "-packages/nvidia/",
                      "/hpc_sdk/",      "triton/language/"};
  return std::ranges::any_of(marks, [&](const char* mark) { return path.find(mark) != path.npos; });
}

}  // namespace gpusim
