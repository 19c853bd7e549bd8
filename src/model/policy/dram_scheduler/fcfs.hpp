#pragma once

#include "policy/dram.hpp"

namespace gpusim::policy {

class Fcfs final : public DramScheduler {
 public:
  static constexpr std::string_view kSummary =
      "FCFS: data moves in order of arrival, though later requests' rows may open meanwhile";

  std::int64_t priority(const DramAccess& /*access*/) const override { return 0; }
  bool in_order() const override { return true; }
};

}  // namespace gpusim::policy
