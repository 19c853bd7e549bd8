// What the blocks of a thread block cluster share.
#pragma once

#include <cstdint>
#include <vector>

namespace gpusim::ptx {

class BlockState;

/// A phase ends when every warp of the cluster has arrived in it or has exited.
class ClusterBarrier {
 public:
  void start(unsigned warps) {
    members_ = missing_ = warps;
    phase_ = 1;
  }

  /// `last` is the phase in which the warp last arrived, or 0, and is brought up to date.
  void arrive(std::uint64_t& last) {
    if (last != phase_) {
      last = phase_;
      if (--missing_ == 0) {
        missing_ = members_;
        ++phase_;
      }
    }
  }
  void leave(std::uint64_t last) {
    --members_;
    arrive(last);
  }

  bool has_ended(std::uint64_t phase) const { return phase != 0 && phase < phase_; }
  unsigned missing() const { return missing_; }

 private:
  unsigned members_ = 0;
  unsigned missing_ = 0;
  std::uint64_t phase_ = 1;
};

struct ClusterState {
  std::vector<BlockState*> blocks;  ///< By rank.
  ClusterBarrier barrier;
};

}  // namespace gpusim::ptx
