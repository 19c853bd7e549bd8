#include "sm/constant_path.hpp"

#include <algorithm>

#include "base/bits.hpp"
#include "isa/instruction.hpp"

namespace gpusim {

/// Bank 0 holds the parameters, which the launch itself brings to the outer cache. Constants
/// come from there by the same path as instructions, behind the lines that are being fetched ahead.
ConstantPath::ConstantPath(const ConstantConfig& config, const ReadOnlyCache& instructions,
                           PatternCache& patterns, Meter busy)
    : config_(config),
      patterns_(patterns),
      busy_(busy),
      cache_(config.cache, kConstantBankBytes, &instructions) {}

void ConstantPath::reset() {
  port_ = {};
  cache_.reset();
}

Service ConstantPath::skip(const Residency& kernel, Cycle now) {
  busy_.add(*kernel.account, config_.interval);
  const Cycle start = port_.reserve(now, config_.interval);
  return {start, start + config_.latency};
}

Service ConstantPath::load(const Decoded& decoded, const LaneAddresses* addresses,
                           const Residency& kernel, Cycle now, Counts<InstructionCount>& counts) {
  const LaneMask distinct = addresses != nullptr ? patterns_.constant(*addresses) : 0;
  const unsigned passes = config_.cache.perfect ? 1 : std::max(1U, count_bits(distinct));
  count_request(counts, passes, 1);

  busy_.add(*kernel.account, Cycle{passes} * config_.interval);
  const Cycle start = port_.reserve(now, Cycle{passes} * config_.interval);
  Cycle fetched = start;
  for (const unsigned lane : SetBits(distinct)) {
    fetched = std::max(fetched, fetch_operand((*addresses)[lane], kernel, start));
  }
  if (addresses == nullptr) {
    fetched = std::max(fetched, fetch_operand(decoded.constant_address, kernel, start));
  }
  return {start, fetched + Cycle{passes - 1} * config_.replay_latency + config_.latency};
}

}  // namespace gpusim
