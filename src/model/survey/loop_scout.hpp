#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "survey/stream_walker.hpp"

namespace gpusim {

/// Reads ahead in the streams of running warps, to find how far each could skip. Warps with the
/// same packed bytes take the same path, so one stream is read for all of them.
class LoopScout {
 public:
  struct Warp {
    std::uint64_t block = 0;  ///< An ordinal.
    unsigned index = 0;
    std::uint64_t since = 0;  ///< Its position when the measured window began.
    std::uint64_t position = 0;
    double pace = 0;  ///< Instructions in a window. A warp with none stays where it is.
  };

  /// A later position at the same instruction, from which the warp can go on as it is.
  struct Landing {
    std::uint64_t position = 0;
    std::uint64_t barriers = 0;  ///< On the way there.
  };

  explicit LoopScout(const KernelReader& kernel);

  /// For how many windows, up to `most`, no warp ends or does something that it did not do in the
  /// first half of the measured one: another instruction, or an access with other lanes or another
  /// stride.
  double windows_alike(std::span<const Warp> warps, double most);
  /// Each warp's first landing after `windows`. Nothing if any has none within `room` more.
  std::optional<std::vector<Landing>> landings(std::span<const Warp> warps, double windows,
                                               double room);
  /// The first after exactly so many barriers.
  std::optional<Landing> landing_after(const Warp& warp, std::uint64_t barriers);
  /// Whether any warp that it has read makes accesses with no recurring pattern.
  bool saw_scattered_access() const { return saw_scattered_access_; }

 private:
  using Path = std::vector<std::size_t>;  ///< The places of the warps that take it.

  /// When an instruction, or one access of it, was last executed, counting from 1.
  struct LastUse {
    std::uint64_t access = 0;
    std::uint64_t position = 0;
  };

  std::vector<Path> paths_of(std::span<const Warp> warps);
  double windows_alike_on(const Path& path, std::span<const Warp> warps, double most);
  bool land_on(const Path& path, std::span<const Warp> warps, double windows, double room,
               std::vector<Landing>& landings);
  std::uint64_t open(const Warp& warp, std::uint64_t position);
  std::uint64_t take_last_use();
  std::uint64_t read_access(std::uint32_t instruction);

  std::vector<std::uint8_t> address_sets_;
  StreamWalker walker_;
  WarpStream stream_;
  LaneArray lanes_{};
  std::vector<LastUse> last_uses_;                                   ///< By instruction.
  std::unordered_map<std::uint64_t, std::uint64_t> other_accesses_;  ///< Their positions, by hash.
  std::vector<std::uint8_t> is_scattered_;                           ///< By instruction.
  bool saw_scattered_access_ = false;
};

}  // namespace gpusim
