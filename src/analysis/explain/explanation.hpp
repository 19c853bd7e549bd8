#pragma once

#include <optional>
#include <string>
#include <vector>

#include "explain/advice.hpp"
#include "explain/picture.hpp"
#include "explain/question.hpp"

namespace gpusim::explain {

/// All that there is to say of one warp's access. Its text is printable.
struct Explanation {
  std::string title;              ///< What is accessed, and how.
  std::vector<std::string> code;  ///< The lines that make the access.
  std::string verdict;            ///< The count, in a sentence.
  std::vector<std::string> reasons;
  WarpAccess access;
  Hardware hardware;
  Cost cost;
  std::optional<Cost> block_cost;  ///< Of all the block's warps, if it has several.
  Picture picture;
  std::vector<Advice> advice;
  std::string saving;  ///< For a traced access that wastes: what mending it would gain.
};

/// Without advice, which needs to know the array.
Explanation explain_access(const WarpAccess& access, const Hardware& hardware);

/// "Pad each row with 1 element: 1 wavefront instead of 32."
std::string describe(const Advice& advice, const Explanation& explanation);

/// Throws InputError.
Explanation explain_question(const Question& question, const Hardware& hardware);

}  // namespace gpusim::explain
