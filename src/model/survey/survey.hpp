#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "interconnect/messages.hpp"
#include "stats/allocation_history.hpp"
#include "survey/shadow_cache.hpp"
#include "survey/warp_class.hpp"
#include "trace/trace_file.hpp"

namespace gpusim {

/// Consecutive blocks of a launch: a whole number of waves, but for the last.
struct Stretch {
  Demands demands;
  double longest_warp = 0;          ///< In instructions.
  std::uint64_t lines_brought = 0;  ///< Into the shadow cache.
};

/// All that is known of a launch without timing.
struct Survey {
  KernelReader kernel;
  std::uint64_t code = 0;  ///< A hash of its code and its name.
  /// Is equal for launches of the same code and shape whose every instruction touches the same
  /// lines, but for a shift that is the same in all warps.
  std::uint64_t pattern = 0;
  std::uint64_t placement = 0;  ///< Is equal if they have the same shifts too.
  Demands demands;
  std::uint64_t wave_blocks = 0;  ///< As many as the GPU holds at once.
  std::uint64_t stretch_blocks = 0;
  std::vector<Stretch> stretches;
  /// The instructions of the longest warp in each block, or in each of equal parts of a large grid.
  std::vector<float> profile;

  Counters counters;  ///< Only the untimed counts are set.
  /// The allocations that it touches, in the order in which it first does, and its untimed counts.
  std::vector<std::size_t> allocations;
  std::vector<Counts<AllocationCount>> allocation_counts;
};

/// Surveys a program's launches, in the order in which they run. It decodes only one warp of each
/// class, so a regular kernel takes little longer than its trace does to unpack.
class Surveyor {
 public:
  /// All three must outlive this.
  Surveyor(const TraceFile& trace, const GpuConfig& gpu, const AllocationHistory& allocations)
      : trace_(trace), gpu_(gpu), allocations_(allocations), shadow_(gpu.l2) {}

  Survey survey(std::size_t kernel);
  /// A copy or a memset has run.
  void note_transfer(const ByteRange& range, bool writes);
  void empty_caches() { shadow_.clear(); }

 private:
  class Pass;

  struct KnownClass {
    WarpClass warp;
    std::size_t bytes = 0;
    bool has_recurred = false;
  };

  std::uint64_t code_of(std::size_t index, const KernelReader& kernel);
  void forget_classes();

  const TraceFile& trace_;
  const GpuConfig& gpu_;
  const AllocationHistory& allocations_;
  ShadowCache shadow_;
  /// By a hash of all that decides the class. Launches of the same code share theirs.
  std::unordered_map<std::uint64_t, KnownClass> classes_;
  std::size_t class_bytes_ = 0;
  std::unordered_map<std::uint64_t, std::uint64_t> code_hashes_;  ///< By TraceFile::code_of().
  /// For each code, WarpClassifier::argument_slots() so far.
  std::unordered_map<std::uint64_t, std::uint64_t> argument_slots_;
};

}  // namespace gpusim
