#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "device/sampling/figures.hpp"
#include "device/sampling/stand_in.hpp"

namespace gpusim {

/// What a launch inherits, besides the L2's contents, which show in its demands.
struct LaunchContext {
  bool queued = false;
  bool programmatic = false;
  bool has_dependent = false;
  bool code_has_run = false;
  /// The code that ran last, which decides what the SMs' own caches hold. 0 for a large launch.
  std::uint64_t previous_code = 0;

  bool operator==(const LaunchContext&) const = default;
};

/// Launches that match in code, shape, access pattern and inherited state. The first few are
/// simulated, and the rest take their mean.
class LaunchKind {
 public:
  /// What is known of a launch before it runs.
  struct Traits {
    const Survey& survey;
    LaunchContext context;
    double tensor_load = 0;  ///< The mean that the SMs' clock has lately followed.
  };

  struct Simulated {
    const LaunchReport& report;
    const Deviations& deviations;
    StandIn times;
  };

  LaunchKind(const Traits& first, const GpuConfig& gpu);

  bool matches(const Traits& launch) const;
  /// Counts another launch of this kind, and returns whether it can be reused. The program has run
  /// for so many cycles.
  bool admit(double elapsed);
  void add(const Simulated& launch, const Survey& survey);

  // For a launch that can be reused.
  const StandIn& stand_in() const { return stand_in_; }
  /// Fills in a report that has its task and its launch cycles.
  void fill(const Survey& survey, LaunchReport& report);

  std::size_t host_bytes() const;

 private:
  struct Member {
    Figures figures;
    StandIn times;
  };

  std::span<const Member> settled_members() const;
  bool is_known(double elapsed) const;
  Deviations deviations() const;

  const GpuConfig& gpu_;
  const Demands demands_;
  const std::vector<float> profile_;
  const LaunchContext context_;
  const double tensor_load_;
  const std::size_t allocations_;
  const std::uint64_t first_number_;
  std::uint64_t launches_ = 0;

  std::vector<Member> members_;
  Deviations within_members_;  ///< Of the last, if part of it was skipped.
  ResourceUsage usage_;
  Figures mean_;
  StandIn stand_in_;
  std::shared_ptr<const Margins> margins_;
};

/// Whether its own data is so much more than the L2 holds that what it inherits hardly matters.
bool is_large(const Demands& demands, const GpuConfig& gpu);

/// The kinds of launch that a program has made lately.
class LaunchKinds {
 public:
  explicit LaunchKinds(const GpuConfig& gpu) : gpu_(gpu) {}

  /// A new kind if none matches.
  std::shared_ptr<LaunchKind> kind_of(const LaunchKind::Traits& launch);

 private:
  void forget_if_many();

  const GpuConfig& gpu_;
  std::unordered_map<std::uint64_t, std::vector<std::shared_ptr<LaunchKind>>> by_pattern_;
  std::uint64_t made_ = 0;
};

}  // namespace gpusim
