#pragma once

#include "policy/cache.hpp"

namespace gpusim::policy {

class WriteThrough final : public Write {
 public:
  static constexpr std::string_view kSummary = "Kept, and written on at once";

  WriteAction action(const RequestView& /*request*/) const override { return WriteAction::Through; }
};

}  // namespace gpusim::policy
