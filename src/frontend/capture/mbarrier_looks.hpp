// Matches a warp's looks at the phases of mbarriers with their records.
//
// Only a look that succeeds leaves a record. The first of several tries is given that record, since
// their number reflects only the timing under the tracer.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "capture/hopper_writer.hpp"
#include "capture/pending_records.hpp"

namespace gpusim::capture {

class MbarrierLooks {
 public:
  struct Match {
    LaneMask successes = 0;
    std::span<const Record* const> records;  ///< Those that they left. Lasts until the next match.
  };

  MbarrierLooks(const SlicedCode& code, const std::vector<Site>& sites, const HopperWriter& hopper,
                PendingRecords& pending);

  void start_warp() { advanced_wait_ = nullptr; }
  /// For the `lanes` that reach a look. Nothing if its record has other lanes too, which must come
  /// first. The values of the lanes that are `astray` are not trusted.
  std::optional<Match> match(std::uint32_t look, LaneMask lanes, const Outcome& guard,
                             LaneMask astray);
  /// Call it for every record that the walk reaches.
  void pass(const Record& record) {
    if (advanced_wait_ != nullptr && &record > advanced_wait_) {
      advanced_wait_ = nullptr;
    }
  }

 private:
  bool ends_wait(const Record& record, std::uint32_t look, LaneMask astray) const;
  const Record* later_success(std::uint32_t look, LaneMask lanes);

  const SlicedCode& code_;
  const std::vector<Site>& sites_;
  const HopperWriter& hopper_;
  PendingRecords& pending_;
  std::vector<bool> spins_;  ///< The looks that are followed by no work if they fail.
  std::map<std::uint32_t, std::set<std::uint32_t>> retries_;  ///< Of the looks that have failed.
  bool waits_are_recorded_ = false;
  /// The latest record that was given to an earlier look, until the walk has passed it.
  const Record* advanced_wait_ = nullptr;
  std::vector<const Record*> ended_waits_;
};

}  // namespace gpusim::capture
