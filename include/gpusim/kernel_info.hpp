#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpusim {

struct Dim3 {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  std::uint64_t volume() const { return std::uint64_t{x} * y * z; }
  bool operator==(const Dim3&) const = default;
};

/// The coordinates of an item of a grid or a block, x fastest.
inline Dim3 coordinates_in(const Dim3& size, std::uint64_t index) {
  return {static_cast<std::uint32_t>(index % size.x),
          static_cast<std::uint32_t>(index / size.x % size.y),
          static_cast<std::uint32_t>(index / size.x / size.y)};
}

/// The reverse.
inline std::uint64_t index_in(const Dim3& size, const Dim3& place) {
  return place.x + std::uint64_t{size.x} * (place.y + std::uint64_t{size.y} * place.z);
}

/// The rank in its cluster of the block at `place` in the grid.
inline unsigned rank_in(const Dim3& cluster, const Dim3& place) {
  return static_cast<unsigned>(
      index_in(cluster, {place.x % cluster.x, place.y % cluster.y, place.z % cluster.z}));
}

/// Something that a reader of a trace or of a result should know.
struct Note {
  enum class Level : std::uint8_t {
    Assumption,  ///< A value that the trace lacks, and what stands in for it.
    Warning,     ///< Something that looks wrong.
    Incomplete,  ///< The trace misses some of the kernel's work, so no bottleneck is named.
  };

  Level level = Level::Assumption;
  std::string text;

  bool operator==(const Note&) const = default;
};

/// One launch of a kernel.
struct KernelInfo {
  std::string name;          ///< As recorded, which is usually mangled.
  std::uint64_t number = 0;  ///< Which of the program's launches this was, from 1; may have gaps.
  Dim3 grid;
  Dim3 block;
  std::uint32_t registers_per_thread = 0;
  std::uint32_t shared_bytes = 0;  ///< Static plus dynamic, for each block.
  std::uint32_t architecture = 0;  ///< 90 for sm_90; 0 when unknown.
  std::uint64_t stream = 0;
  std::uint64_t recorded_blocks = 0;  ///< Blocks with at least one instruction in the trace.
  std::uint64_t warp_instructions = 0;
  std::vector<Note> notes;
  Dim3 cluster;  ///< The blocks of a thread block cluster. Each side divides the grid's.
};

}  // namespace gpusim
