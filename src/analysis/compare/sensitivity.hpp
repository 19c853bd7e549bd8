// What a trace would gain from twice as much of each resource, or from an ideal one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compare/resources.hpp"
#include "compare/subject.hpp"
#include "compare/tally.hpp"

namespace gpusim::what_if {

enum class Change : std::uint8_t { Doubled, Ideal };

/// One change to one resource.
struct Trial {
  const GpuResource* resource = nullptr;
  Change change = Change::Doubled;
  std::vector<std::string> assignments;  ///< "KEY=VALUE", as --set takes them.
  std::optional<WorkloadTotals> totals;  ///< Absent if it was not tried.
  std::string reason;                    ///< Why not.

  const Recipe& recipe() const {
    return change == Change::Doubled ? resource->doubled : resource->ideal;
  }
  std::string_view description() const { return recipe().description; }
};

struct Sensitivity {
  Subject subject;
  std::vector<Note> warnings;
  WorkloadTotals baseline;
  std::vector<Trial> trials;  ///< The fastest first, and last those that were not tried.
};

/// The resources with these names, or all if there are none. Throws InputError.
std::vector<const GpuResource*> resources_named(const std::vector<std::string>& names);

/// Simulates the subject as it is, and then every trial, side by side. A trial that is impossible,
/// or that cannot matter, gets a reason instead. Throws InputError if the subject cannot be
/// simulated.
Sensitivity rank_resources(const Subject& subject, const std::vector<const GpuResource*>& resources,
                           const BatchOptions& options = {});

}  // namespace gpusim::what_if
