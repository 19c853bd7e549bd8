#pragma once

#include <cstdint>
#include <vector>

#include "trace/kernel_reader.hpp"

namespace gpusim {

/// Moves a kernel's streams forward a run at a time, without executing them.
class StreamWalker {
 public:
  explicit StreamWalker(const KernelReader& kernel);

  BlockReader& reader() { return reader_; }
  /// Stops at the stream's end, if that comes first. Returns how many barriers it passed.
  std::uint64_t walk_to(WarpStream& stream, std::uint64_t position);
  /// How many barriers the rest of the stream's run has.
  std::uint64_t barriers_in_run(const WarpStream& stream) const {
    return barriers_in(stream, stream.run_left());
  }

 private:
  /// In the code before one instruction.
  struct Totals {
    std::uint32_t address_sets = 0;
    std::uint32_t barriers = 0;
  };

  std::uint64_t barriers_in(const WarpStream& stream, std::uint32_t instructions) const;

  BlockReader reader_;
  std::vector<Totals> before_;
  LaneArray lanes_{};
};

}  // namespace gpusim
