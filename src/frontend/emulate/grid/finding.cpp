#include "emulate/grid/finding.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace gpusim::ptx {
namespace {

std::string triple(const Dim3& size, std::uint64_t index) {
  return text_of(coordinates_in(size, index));
}

std::string describe_race(const Finding& race, const Geometry& geometry, const KernelNames& names) {
  return fmt::format(
      "{} {}, which thread {} {} at {}, with no __syncthreads() between them: a race "
      "in shared memory.",
      verb_of(race.first.kind), names.shared_place(race.amount),
      triple(geometry.block, race.second.thread), verb_of(race.second.kind),
      names.name_of(race.second.location));
}

std::string describe_deed(const Finding& finding, const Geometry& geometry,
                          const KernelNames& names) {
  const std::string other = triple(geometry.block, finding.second.thread);
  switch (finding.kind) {
    case Finding::Kind::Race:
      return describe_race(finding, geometry, names);
    case Finding::Kind::SkippedBarrier:
      return fmt::format(
          "waits at a barrier that {} of the block's {} threads skip, such as thread {}. They have "
          "exited, so it goes on without them; CUDA asks that all reach a __syncthreads().",
          with_thousands(finding.amount), with_thousands(geometry.block.volume()), other);
    case Finding::Kind::SplitBarrier:
      return fmt::format(
          "waits at a barrier that thread {} skips, to wait at the one at {}. They go on together; "
          "CUDA asks that all reach the same __syncthreads().",
          other, names.name_of(finding.second.location));
    case Finding::Kind::NearRead:
      return finding.text + ". It gets zero here; on a GPU it may get anything.";
    case Finding::Kind::EndedBlock:
      return fmt::format(
          "reaches the shared memory of its cluster's block of rank {}, which has ended. A GPU may "
          "fault; end the kernel with a barrier across the cluster.",
          finding.amount);
    case Finding::Kind::MissedPartners:
      break;
  }
  return "reaches a shuffle, a vote or a __syncwarp whose mask names lanes that neither reach one "
         "nor exit. It ran without them; a GPU may hang.";
}

}  // namespace

std::string KernelNames::shared_place(Word offset) const {
  const Buffer variable = shared_variable_at(offset);
  return fmt::format("offset {} of {}", offset - variable.traced_start,
                     variable.name.empty() ? "shared memory" : quote(variable.name));
}

void add_once(std::vector<Finding>& findings, Finding finding) {
  constexpr std::size_t kMostFindings = 20;
  const auto is_same = [key = finding.key()](const Finding& other) { return other.key() == key; };
  if (findings.size() < kMostFindings && std::ranges::none_of(findings, is_same)) {
    findings.push_back(std::move(finding));
  }
}

std::string thread_name(const Geometry& geometry, std::uint64_t block, unsigned thread) {
  return fmt::format("thread {} of block {}", triple(geometry.block, thread),
                     triple(geometry.grid, block));
}

std::string describe(const Finding& finding, const Geometry& geometry, const KernelNames& names) {
  return fmt::format("{}: {} {}", names.name_of(finding.first.location),
                     thread_name(geometry, finding.block, finding.first.thread),
                     describe_deed(finding, geometry, names));
}

}  // namespace gpusim::ptx
