#pragma once

#include <bit>

#include "base/bits.hpp"
#include "policy/address_mapping.hpp"

namespace gpusim::policy {

class XorFold final : public AddressMapping {
 public:
  static constexpr std::string_view kSummary =
      "The upper bits of the address are folded into those that choose the place";

  std::uint64_t place(const Deal& deal) const override {
    const auto width = static_cast<unsigned>(std::bit_width(deal.count - 1));
    std::uint64_t folded = 0;
    for (std::uint64_t rest = deal.round; width > 0 && rest != 0; rest >>= width) {
      folded ^= rest & low_bits(width);
    }
    // XOR keeps a round's pieces apart only among a power of two of places.
    return std::has_single_bit(deal.count) ? deal.position ^ folded : deal.position + folded;
  }
};

}  // namespace gpusim::policy
