#pragma once

#include <string>
#include <vector>

#include "explain/snippet.hpp"

namespace gpusim::explain {

/// The best change of each kind, if it lowers the block's count and does not raise the warp's.
/// The best of them comes first.
std::vector<Advice> advise(const Snippet& snippet, const Hardware& hardware);
/// The same for an access of which only the addresses are known. The code calls its index `i`.
std::vector<Advice> advise(const WarpAccess& access, const Hardware& hardware);

AccessCost cost_of_block(const Snippet& snippet, const Hardware& hardware);
/// The array's declaration, if there is one, and the access, each on one printable line.
std::vector<std::string> lines_of_code(const Snippet& snippet);

}  // namespace gpusim::explain
