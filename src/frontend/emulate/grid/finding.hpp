#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <tuple>

#include "emulate/execute/stray_access.hpp"
#include "emulate/grid/geometry.hpp"

namespace gpusim::ptx {

/// Stands for the file of machine code that has no source line. Location::line is then its offset.
constexpr std::uint32_t kNoSourceFile = std::numeric_limits<std::uint32_t>::max();

/// What one thread did.
struct Deed {
  Location location;
  std::uint16_t thread = 0;  ///< Its number in the block.
  AccessKind kind = AccessKind::Read;
};

/// A mistake that does not stop a launch.
struct Finding {
  enum class Kind : std::uint8_t {
    Race,            ///< Between the two deeds, at `amount` bytes into shared memory.
    SkippedBarrier,  ///< `amount` threads, the second among them, exit while the first waits.
    SplitBarrier,    ///< The two wait for each other at different barriers.
    NearRead,        ///< By the first, as `text` says.
    MissedPartners,
    EndedBlock,  ///< The first reaches the shared memory of the block of rank `amount`.
  };

  Kind kind = Kind::Race;
  Deed first;
  Deed second;
  Word amount = 0;
  std::string text;
  std::uint64_t block = 0;

  /// Two with the same key are one mistake in the source, and are reported once.
  auto key() const {
    const auto one = std::pair(first.location.file, first.location.line);
    const auto other = std::pair(second.location.file, second.location.line);
    return std::tuple(kind, std::min(one, other), std::max(one, other));
  }
};

/// Adds it unless its key is there already, or there are very many.
void add_once(std::vector<Finding>& findings, Finding finding);

/// A kernel's names for places in its code and in its shared memory.
class KernelNames {
 public:
  virtual ~KernelNames() = default;

  /// Such as "app.cu:12".
  virtual std::string name_of(Location location) const = 0;
  /// The variable at that offset in a block's shared memory. It has no name if that is unknown.
  virtual Buffer shared_variable_at(Word offset) const = 0;

  /// Such as "offset 128 of 'tile'".
  std::string shared_place(Word offset) const;
};

/// Such as "thread (5, 0, 0) of block (1, 0, 0)".
std::string thread_name(const Geometry& geometry, std::uint64_t block, unsigned thread);
std::string describe(const Finding& finding, const Geometry& geometry, const KernelNames& names);

}  // namespace gpusim::ptx
