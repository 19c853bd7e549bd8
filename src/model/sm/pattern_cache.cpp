#include "sm/pattern_cache.hpp"

#include <algorithm>

#include "base/bits.hpp"

namespace gpusim {
namespace {

/// Patterns are worked out from this base, so that lanes below it do not wrap around.
constexpr Address kOrigin = Address{1} << 48;
/// The L1's data array is this many words wide, however shared memory is banked.
constexpr Banks kL1Banks{kLineBytes / kWordBytes};

}  // namespace

template <typename WorkOut>
const PatternCache::Entry& PatternCache::find(const LaneAddresses& addresses, Query query,
                                              unsigned period, WorkOut work_out) {
  const Address alignment = addresses.base % period;
  const std::uint32_t asked =
      (static_cast<unsigned>(query.rule) << 24) | (query.variant << 16) | (query.bytes << 8);
  const Key key{(std::uint64_t{addresses.mask} << 32) | addresses.shape,
                (std::uint64_t{kernel_} << 32) | asked | alignment};

  const bool recurs = addresses.shape != LaneAddresses::kNoShape;
  const std::uint64_t digest = scramble(key.lanes + (key.rest << 12));
  Entry& entry = recurs ? entries_[digest >> (64 - kIndexBits)] : one_off_;
  if (!recurs || entry.key != key) [[unlikely]] {
    LaneAddresses moved = addresses;
    moved.base = kOrigin + alignment;
    entry.key = key;
    work_out(moved, entry);
  }
  return entry;
}

PatternCache::Coalesced PatternCache::global(const LaneAddresses& addresses, unsigned bytes,
                                             Coalescing coalescing) {
  const Query query{Rule::Global, bytes, static_cast<unsigned>(coalescing)};
  const Entry& found = find(addresses, query, kLineBytes, [&](const auto& moved, Entry& entry) {
    coalesce(moved, bytes, entry.footprint, coalescing);
    // Unlike a shared load, a global one gains nothing when its lanes read in pairs.
    entry.cost = bank_cost(moved, bytes, BankAccess::Store, kL1Banks);
    if (bytes <= 2 * kWordBytes && coalescing == Coalescing::Sectors) {
      entry.cost.cycles = std::max(entry.cost.cycles, data_wavefronts(entry.footprint));
    }
  });
  return {found.footprint, addresses.base / kLineBytes - kOrigin / kLineBytes, found.cost};
}

PatternCache::Coalesced PatternCache::local(const LaneAddresses& addresses, unsigned bytes,
                                            Coalescing coalescing) {
  const Query query{Rule::Local, bytes, static_cast<unsigned>(coalescing)};
  const Entry& found = find(addresses, query, kWordBytes, [&](const auto& moved, Entry& entry) {
    coalesce_local(moved, bytes, entry.footprint, coalescing);
  });
  // Each lane has a bank to itself, so only the width takes time.
  return {found.footprint,
          addresses.base / kWordBytes - kOrigin / kWordBytes,
          {.cycles = divide_up(bytes, kWordBytes)}};
}

BankCost PatternCache::shared(const LaneAddresses& addresses, unsigned bytes, BankAccess access) {
  const Query query{Rule::Shared, bytes, static_cast<unsigned>(access)};
  const auto work_out = [&](const auto& moved, Entry& entry) {
    entry.cost = bank_cost(moved, bytes, access, banks_);
    if (perfect_) {
      entry.cost.cycles -= entry.cost.conflicts();
      entry.cost.wavefronts = entry.cost.ideal_wavefronts;
    }
  };
  return find(addresses, query, kWordBytes, work_out).cost;
}

LaneMask PatternCache::constant(const LaneAddresses& addresses) {
  const auto work_out = [](const auto& moved, Entry& entry) {
    entry.distinct = distinct_lanes(moved);
  };
  return find(addresses, {.rule = Rule::Constant}, 1, work_out).distinct;
}

}  // namespace gpusim
