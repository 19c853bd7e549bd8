#pragma once

#include "policy/dram.hpp"

namespace gpusim::policy {

class ClosedPage final : public Page {
 public:
  static constexpr std::string_view kSummary = "A row closes after every access";

  bool closes_after(const DramAccess& /*access*/, bool /*wanted*/) override { return true; }
};

}  // namespace gpusim::policy
