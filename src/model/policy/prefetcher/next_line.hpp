#pragma once

#include "policy/cache.hpp"

namespace gpusim::policy {

class NextLine final : public Prefetcher {
 public:
  static constexpr std::string_view kSummary =
      "The lines after one that missed, or that a prefetch saved from missing";
  static constexpr std::array kParameters{
      Parameter{"degree", 1, 1, 64, "Lines that next_line fetches at a time"},
      Parameter{"distance", 1, 1, 1 << 20, "How many lines ahead the first of them is"}};

  explicit NextLine(const Setup& setup)
      : degree_(setup.whole("degree")), distance_(setup.whole("distance")) {}

  void observe(const Observation& load, std::vector<Prefetch>& wanted) override {
    for (std::uint32_t step = 0; load.missed && step < degree_; ++step) {
      wanted.push_back({.line = load.request.line + distance_ + step});
    }
  }

 private:
  std::uint32_t degree_;
  std::uint32_t distance_;
};

}  // namespace gpusim::policy
