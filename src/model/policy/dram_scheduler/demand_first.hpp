#pragma once

#include "policy/dram.hpp"

namespace gpusim::policy {

class DemandFirst final : public DramScheduler {
 public:
  static constexpr std::string_view kSummary =
      "Prefetches go last; otherwise row hits first, then the oldest";
  static constexpr std::array kParameters{
      Parameter{"row_hit_limit", 16, 1, 16384,
                "Accesses to an open row after which its hits wait their turn"}};

  explicit DemandFirst(const Setup& setup) : limit_(setup.whole("row_hit_limit")) {}

  std::int64_t priority(const DramAccess& access) const override {
    const bool demand = access.request.kind != RequestKind::Prefetch;
    return (demand ? 2 : 0) + (access.row_hit && access.streak < limit_ ? 1 : 0);
  }

 private:
  std::uint32_t limit_;
};

}  // namespace gpusim::policy
