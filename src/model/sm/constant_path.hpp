#pragma once

#include <cstdint>

#include "config/gpu_config.hpp"
#include "sim/port.hpp"
#include "sm/decoded.hpp"
#include "sm/launch.hpp"
#include "sm/pattern_cache.hpp"
#include "sm/read_only_cache.hpp"
#include "sm/service.hpp"

namespace gpusim {

/// The constant cache, which serves one address a pass.
class ConstantPath {
 public:
  ConstantPath(const ConstantConfig& config, const ReadOnlyCache& instructions,
               PatternCache& patterns, Meter busy);

  void reset();

  /// `addresses` is null for a load from a fixed place, or from one that the trace lacks.
  Service load(const Decoded& decoded, const LaneAddresses* addresses, const Residency& kernel,
               Cycle now, Counts<InstructionCount>& counts);
  /// A load with no active lane still takes a pass.
  Service skip(const Residency& kernel, Cycle now);
  /// The cycle from which an operand such as c[0][0x210] can be read.
  Cycle fetch_operand(Address address, const Residency& kernel, Cycle now) {
    return cache_.fetch(cache_.line_of(address),
                        {kernel.serial, kernel.account->machine[MachineCount::ConstantCacheMisses]},
                        now);
  }

  Cycle busy(const Account& account) const { return busy_.read(account); }

 private:
  const ConstantConfig& config_;
  PatternCache& patterns_;
  Port port_;
  Meter busy_;
  ReadOnlyCache cache_;
};

}  // namespace gpusim
