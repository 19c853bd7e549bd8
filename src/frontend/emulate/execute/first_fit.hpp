#pragma once

#include <map>
#include <optional>

#include "isa/alu/types.hpp"
#include "isa/lanes.hpp"

namespace gpusim::ptx {

/// Hands out the lowest free addresses that fit, and takes them back.
class FirstFit {
 public:
  FirstFit(Address start, alu::Word size) : gaps_{{start, start + size}} {}

  std::optional<Address> take(alu::Word size, alu::Word alignment);
  void give_back(Address start, alu::Word size);

 private:
  std::map<Address, Address> gaps_;  ///< From each one's start to its end.
};

}  // namespace gpusim::ptx
