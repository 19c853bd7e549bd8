#pragma once

#include <cstdint>
#include <optional>

#include "interconnect/messages.hpp"
#include "l2/multicast.hpp"

namespace gpusim {

/// Where a slice's reply goes, and what it says. It is the target of an MSHR.
struct Requester {
  Line line = 0;
  Reply reply;
  MulticastGroup origin;  ///< Only a read from an SM has room for others.
  bool over_link = false;
  Sharing sharing = Sharing::Nothing;
  std::optional<std::uint8_t> turn;  ///< Of a miss that has an entry in the slice's ReadOrder.

  bool merged() const { return sharing != Sharing::Nothing; }
};

}  // namespace gpusim
