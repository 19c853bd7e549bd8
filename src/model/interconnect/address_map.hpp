#pragma once

#include <bit>
#include <cstdint>
#include <memory>

#include "config/gpu_config.hpp"
#include "policy/address_mapping.hpp"
#include "rules/interleave.hpp"
#include "rules/sectors.hpp"

namespace gpusim {

/// Deals pieces of memory to one kind of place, by the built-in hash or by a policy.
class Dealer {
 public:
  Dealer(policy::Deal::Places places, std::uint32_t count, const policy::Choices& choices);

  std::uint32_t count() const { return hashed_.count(); }
  bool deals_like(const Dealer& other) const {
    return !mapping_ && !other.mapping_ && count() == other.count();
  }
  Interleave::Spot operator()(std::uint64_t piece) const {
    return mapping_ ? by_policy(piece) : hashed_(piece);
  }

 private:
  [[gnu::cold, gnu::noinline]] Interleave::Spot by_policy(std::uint64_t piece) const;

  Interleave hashed_;
  std::unique_ptr<const policy::AddressMapping> mapping_;
  policy::Deal::Places places_;
};

/// Where each line lives. Memory is dealt out to the partitions in pages, and within a partition to
/// the slices, and again to the channels, in smaller pieces. With as many channels as slices, each
/// slice has a channel to itself.
class AddressMap {
 public:
  /// A line's place among those of a partition, a slice or a channel, with none skipped.
  struct Spot {
    std::uint32_t place = 0;
    std::uint64_t index = 0;
  };

  struct Row {
    std::uint32_t bank = 0;
    std::uint64_t row = 0;
  };

  explicit AddressMap(const GpuConfig& gpu);

  /// The partition whose DRAM holds the line.
  Spot home(Line line) const { return deal(partitions_, line, page_bits_); }

  /// The slice of `partition` that caches a line, whether it is the line's home or keeps a copy.
  Spot slice(const Spot& home, std::uint32_t partition) const {
    const Spot spot = deal(slices_, home.index, piece_bits_);
    return {partition * slices_.count() + spot.place, spot.index};
  }

  Spot channel(const Spot& home) const {
    const Spot spot = deal(channels_, home.index, piece_bits_);
    return {home.place * channels_.count() + spot.place, spot.index};
  }

  /// Whether each line's channel has the number of its home slice.
  bool pairs_slices_with_channels() const { return slices_.deals_like(channels_); }

  /// The runs of one piece go to different rows, and the following pieces continue those rows.
  Row row(const Spot& channel) const {
    const unsigned spread_bits = piece_bits_ - run_bits_;
    const std::uint64_t run_in_piece = (channel.index >> run_bits_) & low_bits(spread_bits);
    const std::uint64_t stripe = channel.index >> (spread_bits + row_bits_);
    const Interleave::Spot spot = banks_((stripe << spread_bits) | run_in_piece);
    return {spot.place, spot.round};
  }

 private:
  static unsigned line_bits(std::uint64_t bytes) { return lowest_bit(bytes / kLineBytes); }

  static Spot deal(const Dealer& places, std::uint64_t index, unsigned unit_bits) {
    const Interleave::Spot spot = places(index >> unit_bits);
    return {spot.place, (spot.round << unit_bits) | (index & low_bits(unit_bits))};
  }

  Dealer partitions_;
  Dealer slices_;
  Dealer channels_;
  Dealer banks_;
  unsigned page_bits_;
  unsigned piece_bits_;
  unsigned run_bits_;
  unsigned row_bits_;
};

}  // namespace gpusim
