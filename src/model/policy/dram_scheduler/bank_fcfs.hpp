#pragma once

#include "policy/dram.hpp"

namespace gpusim::policy {

class BankFcfs final : public DramScheduler {
 public:
  static constexpr std::string_view kSummary =
      "Each bank serves its requests in order of arrival, and a ready bank overtakes the others";

  std::int64_t priority(const DramAccess& /*access*/) const override { return 0; }
};

}  // namespace gpusim::policy
