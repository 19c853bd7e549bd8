#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "survey/demands.hpp"
#include "survey/untimed_execution.hpp"

namespace gpusim {

/// A warp's untimed counts. Many classes have the same, and share them.
struct WarpCounts {
  struct Executed {
    std::uint64_t instruction = 0;
    std::array<std::uint64_t, kUntimedInstructionCounts.size()> counts{};
  };

  std::vector<Executed> executed;
  std::array<std::uint64_t, kUntimedMachineCounts.size()> machine{};
  std::uint64_t uses = 0;  ///< By the launch in hand, and not yet added to its counts.

  /// Adds its uses, and sets them to 0.
  void add_uses_to(Counters& counters);
  std::size_t host_bytes() const { return sizeof *this + executed.size() * sizeof(Executed); }
};

/// What a warp does, with its addresses as distances from its bases. All warps with the same packed
/// bytes and the same alignment are of one class, so a regular kernel of any size has few.
struct WarpClass {
  /// Lines that are equally far apart.
  struct LineRun {
    Line first = 0;  ///< From the site's origin, modulo 2^64.
    std::int32_t stride = 0;
    std::uint16_t count = 0;
    std::uint16_t sectors = 0;
  };

  /// What one instruction touches, from one origin.
  struct Site {
    enum class Origin : std::uint8_t { Base, TensorMap, Zero };

    std::uint32_t instruction = 0;
    Origin origin = Origin::Zero;
    std::uint32_t index = 0;  ///< In PackedWarp::bases, or in the kernel's tensor maps.
    RequestKind kind = RequestKind::Read;
    bool by_tma = false;
    std::vector<LineRun> runs;
    std::uint64_t pattern = 0;  ///< A hash of the runs, as distances from the first.

    Line origin_in(const PackedWarp& warp, std::span<const TensorMap> maps) const {
      return origin == Origin::Base        ? warp.bases[index] / kLineBytes
             : origin == Origin::TensorMap ? maps[index].address / kLineBytes
                                           : 0;
    }
  };

  Demands demands;
  std::vector<Site> sites;
  std::shared_ptr<WarpCounts> counts;

  /// Without its counts.
  std::size_t host_bytes() const;
};

/// Works out the classes of a kernel's warps.
class WarpClassifier {
 public:
  WarpClassifier(const KernelReader& kernel, const GpuConfig& gpu);

  /// Reads the stream of that warp to its end. A long irregular warp is read in several calls, so
  /// that no class is large.
  WarpClass classify(WarpStream& stream, BlockReader& reader, const PackedWarp& warp,
                     unsigned rank);
  std::uint64_t argument_slots() const { return execution_.argument_slots(); }
  /// Of the counts that are new since the last call.
  std::size_t take_new_bytes() { return std::exchange(new_bytes_, 0); }

 private:
  WarpClass::Site& site_for(std::uint32_t instruction, const TouchedLines& touched,
                            const PackedWarp& warp, WarpClass& made);
  void add_lines(WarpClass::Site& site, Line origin, const TouchedLines& touched, Demands& demands);
  void take_counts(Demands& demands);
  std::shared_ptr<WarpCounts> share_counts();

  std::span<const TensorMap> maps_;
  UntimedExecution execution_;

  std::unordered_map<std::uint64_t, std::weak_ptr<WarpCounts>> known_counts_;  ///< By their hash.
  std::size_t new_bytes_ = 0;

  // Of the class in hand.
  WarpCounts taken_;
  std::vector<Counts<InstructionCount>> counts_;
  Counts<MachineCount> machine_;
  std::vector<std::uint32_t> executed_;
  std::vector<std::uint32_t> last_site_;  ///< For each instruction, a guess at its place.
  std::size_t runs_ = 0;
};

}  // namespace gpusim
