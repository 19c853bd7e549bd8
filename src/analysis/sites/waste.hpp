// The sectors and wavefronts that a kernel takes beyond the fewest possible. The screen, the HTML
// report and advice all take their figures from here.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpusim/results.hpp"
#include "gpusim/sites.hpp"

namespace gpusim {

struct Waste {
  std::uint64_t taken = 0;  ///< By all the accesses to the space.
  std::uint64_t excess = 0;
  std::vector<CodeSite> sites;  ///< Those with an excess, the largest first.

  double percent() const {
    return taken == 0 ? 0 : 100 * static_cast<double>(excess) / static_cast<double>(taken);
  }
};

/// `space` is "shared", "global" or "constant". Atomics count, and cp.async counts in both of its
/// spaces. One with conflicts at its destination reads sectors again, which is no fault of its
/// source's addresses, so those are not a global excess.
Waste waste_in(const KernelResult& result, std::string_view space);

/// The instruction as a site in the space in which it wastes, by the same rule: for cp.async with
/// conflicts at its destination, that is shared memory. Nothing if it takes the fewest possible.
std::optional<CodeSite> waste_of(const InstructionResult& instruction);

/// "takes 32 wavefronts a request where 1 would do".
std::string describe_cost(const CodeSite& site);

/// For each memory space that wastes a tenth or more, a sentence that says why and names the worst
/// line of code.
///
/// Ranking instructions by time can miss these: a conflict fills a queue, and the wait falls on
/// whichever instructions come next.
std::vector<std::string> describe_waste(const KernelResult& result);

}  // namespace gpusim
