#pragma once

#include "policy/dram.hpp"

namespace gpusim::policy {

class AdaptivePage final : public Page {
 public:
  static constexpr std::string_view kSummary = "A row closes once no waiting request wants it";

  bool closes_after(const DramAccess& /*access*/, bool wanted) override { return !wanted; }
};

}  // namespace gpusim::policy
