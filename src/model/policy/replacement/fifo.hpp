#pragma once

#include "policy/cache.hpp"
#include "policy/per_way.hpp"

namespace gpusim::policy {

class Fifo final : public Replacement {
 public:
  static constexpr std::string_view kSummary = "The line that came first";

  explicit Fifo(const Setup& setup) : arrivals_(setup) {}

  unsigned victim(std::uint32_t set, std::uint64_t ways,
                  const RequestView& /*request*/) const override {
    return arrivals_.least(set, ways);
  }

  void inserted(std::uint32_t set, unsigned way, const RequestView& /*request*/) override {
    arrivals_.at(set, way) = ++insertions_;
  }

 private:
  PerWay<std::uint64_t> arrivals_;
  std::uint64_t insertions_ = 0;
};

}  // namespace gpusim::policy
