#pragma once

#include "base/bits.hpp"
#include "policy/cache.hpp"

namespace gpusim::policy {

/// Each cache draws from a sequence of its own, so that no result depends on the host's threads.
class Random final : public Replacement {
 public:
  static constexpr std::string_view kSummary = "Any line, by a seeded draw";
  static constexpr std::array kParameters{
      Parameter{"seed", 1, 0, 1e9, "Chooses the sequence of random victims"}};

  explicit Random(const Setup& setup)
      : state_(scramble((std::uint64_t{setup.whole("seed")} << 32) | setup.index())) {}

  unsigned victim(std::uint32_t /*set*/, std::uint64_t ways,
                  const RequestView& /*request*/) const override {
    for (auto skipped = (scramble(state_) >> 32) % count_bits(ways); skipped > 0; --skipped) {
      ways &= ways - 1;
    }
    return lowest_bit(ways);
  }

  void inserted(std::uint32_t /*set*/, unsigned /*way*/, const RequestView& /*request*/) override {
    ++state_;
  }

 private:
  std::uint64_t state_;
};

}  // namespace gpusim::policy
