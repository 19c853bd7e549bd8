#pragma once

#include "policy/cache.hpp"

namespace gpusim::policy {

class WriteEvict final : public Write {
 public:
  static constexpr std::string_view kSummary = "Written on at once, and its sectors are forgotten";

  WriteAction action(const RequestView& /*request*/) const override { return WriteAction::Evict; }
};

}  // namespace gpusim::policy
