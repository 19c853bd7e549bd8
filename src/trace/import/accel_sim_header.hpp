#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "gpusim/kernel_info.hpp"
#include "isa/instruction.hpp"
#include "isa/lanes.hpp"
#include "trace/line_reader.hpp"

namespace gpusim {

/// The size of the shared and of the local window in the generic address space.
constexpr Address kWindowBytes = Address{1} << 24;
/// In "IADD3.FOR.VIADD", the mnemonic stands in for one that Accel-Sim does not know.
constexpr std::string_view kStandInMark = ".FOR.";

struct AccelSimHeader {
  KernelInfo info;
  Address shared_base = 0;
  Address local_base = 0;
  std::uint64_t version = 0;
  bool has_source_lines = false;
  /// How many the format line names.
  unsigned immediates = 0;
  /// A fork's, which the format line names after those.
  std::string extra_columns;

  /// From this version on, lines have what Hopper's instructions take from registers.
  bool has_arguments() const { return version >= 6; }
  /// Whether a generic address is in the shared memory of any block of a cluster.
  bool in_cluster_window(Address address) const;
  Space space_of_generic(Address address) const;
  /// What to subtract from an address in this space, to leave an offset from 0 where there is one.
  Address window_of(Address address, Space space) const;
};

/// Reads up to the first line of the body, which it leaves in `first_line`.
AccelSimHeader read_accel_sim_header(LineReader& lines,
                                     std::optional<std::string_view>& first_line);

/// Reads "x,y,z", with or without parentheses.
std::optional<Dim3> parse_dim3(std::string_view text);
inline bool is_in_grid(const Dim3& place, const Dim3& grid) {
  return place.x < grid.x && place.y < grid.y && place.z < grid.z;
}
/// The message for a block that is not.
[[gnu::noinline]] std::string outside_grid(const Dim3& place, const Dim3& grid);
/// The linear index of the block at `place`, x fastest; fails if it is outside the grid.
std::uint64_t block_index(const Dim3& place, const Dim3& grid, const LineReader& lines);

}  // namespace gpusim
