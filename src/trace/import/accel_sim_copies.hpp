// A TMA line of an Accel-Sim trace lists the address of every element that the copy moves. This
// turns the list back into tensor maps and bulk copies that move the same bytes.
#pragma once

#include <cstdint>
#include <vector>

#include "isa/arguments.hpp"
#include "trace/import/tokens.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim {

struct ListedCopy {
  /// Bytes that are consecutive in global memory.
  struct Stretch {
    Address address = 0;
    std::uint32_t bytes = 0;
  };

  std::uint32_t mbarrier = 0;  ///< With its block's rank from bit 24.
  std::uint16_t multicast = 0;
  std::uint32_t bytes = 0;  ///< Those inside the tensor.
  std::uint32_t filled_bytes = 0;
  std::vector<Stretch> stretches;
};

/// Reads what follows the line's width, which is an element's size.
ListedCopy read_listed_copy(Tokens& tokens, unsigned element_bytes);

/// Copies like `pattern` that together move those bytes: one, if they form rows of equal length
/// and stride. Adds the maps that they need to the kernel.
std::vector<BulkCopy> fit_copies(const ListedCopy& listed, const BulkCopy& pattern,
                                 KernelWriter& kernel);

}  // namespace gpusim
