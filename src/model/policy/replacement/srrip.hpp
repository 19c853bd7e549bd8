#pragma once

#include <algorithm>

#include "policy/cache.hpp"
#include "policy/per_way.hpp"

namespace gpusim::policy {

/// Static re-reference interval prediction. Each line has some lives: one when it is new, and all
/// that its bits can count after a hit. When the victim still has lives, its whole set loses that
/// many. So a scan replaces its own lines, and leaves those that are reused.
class Srrip final : public Replacement {
 public:
  static constexpr std::string_view kSummary =
      "The line predicted to be reused last; a new line ranks below one that has hit";
  static constexpr std::array kParameters{
      Parameter{"bits", 2, 1, 8, "Bits of each line's prediction"}};
  static constexpr std::array kCounters{
      CounterName{"agings", "Times that a set was aged to find a victim"}};

  explicit Srrip(const Setup& setup)
      : lives_(setup),
        ways_(setup.ways()),
        most_lives_(static_cast<std::uint8_t>(low_bits(setup.whole("bits")))),
        agings_(setup.counter("agings")) {}

  unsigned victim(std::uint32_t set, std::uint64_t ways,
                  const RequestView& /*request*/) const override {
    return lives_.least(set, ways);
  }

  void inserted(std::uint32_t set, unsigned way, const RequestView& request) override {
    if (const std::uint8_t lost = lives_.at(set, way); lost > 0) {
      agings_.add();
      for (unsigned other = 0; other < ways_; ++other) {
        lives_.at(set, other) -= std::min(lost, lives_.at(set, other));
      }
    }
    lives_.at(set, way) = request.evict_first ? 0 : 1;
  }

  void hit(std::uint32_t set, unsigned way, const RequestView& request) override {
    lives_.at(set, way) = request.evict_first ? 0 : most_lives_;
  }

 private:
  PerWay<std::uint8_t> lives_;
  unsigned ways_;
  std::uint8_t most_lives_;
  Counter agings_;
};

}  // namespace gpusim::policy
