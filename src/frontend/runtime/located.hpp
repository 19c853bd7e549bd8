// Finds the memory that one end of a copy names.
#pragma once

#include <string>

#include "runtime/work.hpp"

namespace gpusim::runtime {

/// Where a region's first byte is.
struct Located {
  enum class Side : std::uint8_t { Pageable, Pinned, Managed, Device };

  Side side = Side::Pageable;
  ptx::Buffer* buffer = nullptr;       ///< Null if only the program has the bytes.
  Word offset = 0;                     ///< In the buffer, or else the program's pointer.
  const ptx::Buffer* named = nullptr;  ///< The buffer, or that of a mirror.
  Word named_offset = 0;
  const Symbol* shadow_of = nullptr;  ///< If it is what host code gets for a device variable.

  bool is_on_device() const { return side >= Side::Managed; }
  Address traced() const { return is_on_device() ? named->traced_start + named_offset : 0; }
};

Located locate(Device& device, const Region& region);
/// Throws CudaError unless the extent lies in live memory. `verb` is "reads" or "writes".
Located locate_checked(Device& device, const Region& region, const protocol::Extent& extent,
                       const char* verb);

/// "host memory", or "'d_a' on the device".
std::string describe(const Located& end);

}  // namespace gpusim::runtime
