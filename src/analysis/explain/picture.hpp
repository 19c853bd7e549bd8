#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "explain/warp_access.hpp"

namespace gpusim::explain {

/// An access laid out on a grid, which the terminal and the SVG both draw.
///
///     shared memory      a row for each wavefront, a column for each bank
///     constant memory    a row for each wavefront, a column for each lane
///     the other spaces   a row for each line or transaction, a column for each 4-byte word
struct Picture {
  enum class Mark : std::uint8_t {
    Idle,
    Used,
    Partial,   ///< Only some bytes of the word are wanted.
    Wasted,    ///< Moved with its sector, though no lane wants it.
    Conflict,  ///< Served later than it would be with no conflict.
  };
  struct Cell {
    Mark mark = Mark::Idle;
    LaneMask lanes = 0;
  };
  struct Row {
    std::string label;  ///< A wavefront's number, or a line's distance in bytes from the lowest.
    std::vector<Cell> cells;
    LaneMask lanes = 0;
    unsigned used_bytes = 0;
    unsigned moved_bytes = 0;
  };

  std::string row_name;
  std::string column_name;
  unsigned columns = kWarpSize;
  std::vector<Row> rows;
};

constexpr unsigned kWordsPerSector = kSectorBytes / kWordBytes;

Picture draw(const WarpAccess& access, const Hardware& hardware);

}  // namespace gpusim::explain
