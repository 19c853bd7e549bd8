#pragma once

#include <vector>

#include "gpusim/compare.hpp"

namespace gpusim::what_if {

/// Finds the sites that correspond in two versions of a kernel. An edit moves lines and PCs, so
/// sites are paired by opcode: in order if both kernels have as many, or else by line, with the
/// remaining ones treated as one site. The largest change comes first.
std::vector<SitePair> pair_sites(const std::vector<CodeSite>& a, const std::vector<CodeSite>& b);

}  // namespace gpusim::what_if
