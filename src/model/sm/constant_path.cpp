#include "sm/constant_path.hpp"

#include <algorithm>

#include "base/bits.hpp"
#include "isa/instruction.hpp"

namespace gpusim {

/// Bank 0 holds the parameters, which the launch itself brings to the outer cache.
ConstantPath::ConstantPath(const ConstantConfig& config, PatternCache& patterns)
    : config_(config), patterns_(patterns), cache_(config.cache, kConstantBankBytes) {}

void ConstantPath::reset() {
  port_ = {};
  cache_.reset();
}

Service ConstantPath::skip(Cycle now) {
  const Cycle start = port_.reserve(now, config_.interval);
  return {start, start + config_.latency};
}

Service ConstantPath::load(const Decoded& decoded, const LaneAddresses* addresses, Cycle now,
                           Counts<InstructionCount>& counts) {
  const LaneMask distinct = addresses != nullptr ? patterns_.constant(*addresses) : 0;
  const unsigned passes = config_.cache.perfect ? 1 : std::max(1U, count_bits(distinct));
  count_request(counts, passes, 1);

  const Cycle start = port_.reserve(now, Cycle{passes} * config_.interval);
  Cycle fetched = start;
  for (const unsigned lane : SetBits(distinct)) {
    fetched = std::max(fetched, fetch_operand((*addresses)[lane], start));
  }
  if (addresses == nullptr) {
    fetched = std::max(fetched, fetch_operand(decoded.constant_address, start));
  }
  return {start, fetched + Cycle{passes - 1} * config_.replay_latency + config_.latency};
}

}  // namespace gpusim
