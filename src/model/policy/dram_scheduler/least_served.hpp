#pragma once

#include <unordered_map>

#include "policy/dram.hpp"

namespace gpusim::policy {

/// Trades row hits for fairness. Service is counted in steps, so that SMs that have had about as
/// much still let row hits go first.
class LeastServed final : public DramScheduler {
 public:
  static constexpr std::string_view kSummary =
      "The SM that has had the fewest reads first; otherwise row hits, then the oldest";
  static constexpr std::array kParameters{
      Parameter{"quantum", 16, 1, 1e6, "Reads in one channel that cost an SM a step of priority"}};

  explicit LeastServed(const Setup& setup) : quantum_(setup.whole("quantum")) {}

  std::int64_t priority(const DramAccess& access) const override {
    const auto found = reads_.find(access.request.sm);
    const std::int64_t steps = found == reads_.end() ? 0 : found->second / quantum_;
    return (access.row_hit ? 1 : 0) - 2 * steps;
  }

  bool served(const DramAccess& access) override {
    return access.request.kind != RequestKind::Write && ++reads_[access.request.sm] % quantum_ == 0;
  }

 private:
  std::int64_t quantum_;
  std::unordered_map<std::uint16_t, std::int64_t> reads_;
};

}  // namespace gpusim::policy
