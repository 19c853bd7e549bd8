#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/file.hpp"
#include "trace/native/stream_encoder.hpp"

namespace gpusim {

/// Sorts steps by warp, keeping each warp's own order, in bounded memory: whenever its budget is
/// full it spills a sorted batch to a temporary file, and the batches are merged at the end.
class Regrouper {
 public:
  using Sink = std::function<void(WarpId, const Step&)>;

  explicit Regrouper(std::size_t budget_bytes = std::size_t{64} << 20) : budget_(budget_bytes) {}

  void append(WarpId warp, const Step& step);
  /// Hands over every step so far, warp by warp, and starts afresh.
  [[gnu::noinline]] void drain(const Sink& sink);

 private:
  struct WarpHash {
    std::size_t operator()(WarpId warp) const { return warp.block * 131 + warp.warp; }
  };
  struct Held {
    WarpId warp;
    /// Instructions without addresses, after the steps, which the next may continue.
    std::uint32_t run_first = 0;
    std::uint32_t run_count = 0;
    LaneMask run_mask = 0;
    ByteBuffer steps;
  };

  Held& held_for(WarpId warp);
  void add_steps(Held& held, const Step* next);
  void take_sorted(const std::function<void(WarpId, ByteBuffer&)>& take);
  [[gnu::noinline]] void spill();
  void merge(const Sink& sink);

  std::size_t budget_;
  std::size_t held_bytes_ = 0;
  std::unordered_map<WarpId, Held, WarpHash> held_;
  std::vector<Held*> recent_;  ///< A direct-mapped cache in front of `held_`.
  std::optional<File> spilled_;
  /// Where each batch ends in that file. A batch has a header and the steps for each warp.
  std::vector<std::uint64_t> batch_ends_;
};

}  // namespace gpusim
