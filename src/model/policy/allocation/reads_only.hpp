#pragma once

#include "policy/cache.hpp"

namespace gpusim::policy {

class ReadsOnly final : public Allocation {
 public:
  static constexpr std::string_view kSummary = "A write that misses goes past the cache";

  bool allocates(const RequestView& request) const override {
    return request.kind != RequestKind::Write;
  }
};

}  // namespace gpusim::policy
