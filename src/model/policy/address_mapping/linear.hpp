#pragma once

#include "policy/address_mapping.hpp"

namespace gpusim::policy {

class Linear final : public AddressMapping {
 public:
  static constexpr std::string_view kSummary =
      "Each place in turn, with no hash, so that some strides camp on a few places";

  std::uint64_t place(const Deal& deal) const override { return deal.position; }
};

}  // namespace gpusim::policy
