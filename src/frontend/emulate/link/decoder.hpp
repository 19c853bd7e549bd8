#pragma once

#include <set>
#include <vector>

#include "emulate/link/linker.hpp"

namespace gpusim::ptx {

/// A function's instructions as they were written, with a return added at the end.
struct Listing {
  std::vector<Op> ops;
  std::set<std::uint32_t> keep_rolled;  ///< Instructions that follow `.pragma "nounroll"`.
};

/// Also fills in all of `function` but its blocks. Throws InputError.
Listing decode(const Routine& routine, Linker& linker, Function& function);

}  // namespace gpusim::ptx
