#pragma once

#include "policy/cache.hpp"

namespace gpusim::policy {

class WriteBack final : public Write {
 public:
  static constexpr std::string_view kSummary =
      "Kept, and written on later; in the L1, only whole sectors of local memory";

  WriteAction action(const RequestView& /*request*/) const override { return WriteAction::Back; }
};

}  // namespace gpusim::policy
