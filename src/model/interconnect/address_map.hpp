#pragma once

#include <bit>
#include <cstdint>
#include <memory>

#include "config/gpu_config.hpp"
#include "policy/address_mapping.hpp"
#include "rules/interleave.hpp"
#include "rules/sectors.hpp"

namespace gpusim {

/// Interleaves pieces of memory over the partitions, slices, channels or banks, by the default hash
/// or by a policy.
class Interleaver {
 public:
  Interleaver(policy::Deal::Places places, std::uint32_t count, const policy::Choices& choices);

  std::uint32_t count() const { return hashed_.count(); }
  bool matches(const Interleaver& other) const {
    return !mapping_ && !other.mapping_ && count() == other.count();
  }
  Interleave::Location operator()(std::uint64_t piece) const {
    return mapping_ ? by_policy(piece) : hashed_(piece);
  }

 private:
  [[gnu::cold, gnu::noinline]] Interleave::Location by_policy(std::uint64_t piece) const;

  Interleave hashed_;
  std::unique_ptr<const policy::AddressMapping> mapping_;
  policy::Deal::Places places_;
};

inline std::uint32_t sets_in_slice(const L2Config& l2) {
  return l2.enabled ? static_cast<std::uint32_t>(l2.size / l2.slices / kLineBytes / l2.ways) : 1;
}

/// Where in a slice a line belongs.
struct SliceAddress {
  std::uint64_t index = 0;  ///< Dense among the lines of one home, and the same in both partitions.
  std::uint32_t set = 0;
  bool remote = false;  ///< The line's home is the other partition.
};

/// Where each line lives. Memory is interleaved over the partitions in pages, and within a
/// partition over the slices, and again over the channels, in smaller pieces. With as many channels
/// as slices, each slice has a channel to itself.
class AddressMap {
 public:
  /// Which partition, slice or channel has a line, and the line's dense index within it.
  struct Location {
    std::uint32_t place = 0;
    std::uint64_t index = 0;
  };

  struct Row {
    std::uint32_t bank = 0;
    std::uint64_t row = 0;
  };

  explicit AddressMap(const GpuConfig& gpu);

  /// The partition whose DRAM holds the line.
  Location home(Line line) const {
    const Location home = interleave(partitions_, line, page_bits_);
    return {home.place, gather_pieces(home.index)};
  }

  /// The slice of `partition` that caches a line, whether it is the line's home or keeps a copy.
  Location slice(const Location& home, std::uint32_t partition) const {
    const Location location = interleave(slices_, home.index, piece_bits_);
    return {partition * slices_.count() + location.place, location.index};
  }

  /// `index` is that which slice() gives.
  SliceAddress in_slice(std::uint64_t index, bool remote) const {
    // Keeps a remote line out of the set that holds the home line with the same index.
    constexpr std::uint64_t kRemoteOffset = std::uint64_t{1} << 60;
    return {index, sets_(index + (kRemoteOffset & all_or_none(remote))).place, remote};
  }
  SliceAddress line_in_slice(Line line, std::uint32_t partition) const {
    const Location at_home = home(line);
    return in_slice(slice(at_home, partition).index, at_home.place != partition);
  }

  Location channel(const Location& home) const {
    const Location location = interleave(channels_, home.index, piece_bits_);
    return {home.place * channels_.count() + location.place, location.index};
  }

  /// Whether each line's channel has the number of its home slice.
  bool pairs_slices_with_channels() const { return slices_.matches(channels_); }

  /// A channel's memory is interleaved over its banks in runs of dram.row_interleave bytes, and
  /// each bank's runs fill its rows in order. The runs of one row are thus a round of all banks
  /// apart.
  Row row(const Location& channel) const {
    const Interleave::Location run = banks_(channel.index >> run_bits_);
    return {run.place, run.round >> runs_in_row_bits_};
  }

 private:
  static unsigned line_bits(std::uint64_t bytes) { return lowest_bit(bytes / kLineBytes); }

  /// Where two pieces alternate in shorter runs, exchanges the two bits of an index that make each
  /// piece consecutive.
  std::uint64_t gather_pieces(std::uint64_t index) const {
    const std::uint64_t differ = ((index >> pair_bits_) ^ (index >> piece_bits_)) & 1;
    return index ^ (differ << pair_bits_) ^ (differ << piece_bits_);
  }

  static Location interleave(const Interleaver& places, std::uint64_t index, unsigned unit_bits) {
    const Interleave::Location location = places(index >> unit_bits);
    return {location.place, (location.round << unit_bits) | (index & low_bits(unit_bits))};
  }

  Interleaver partitions_;
  Interleaver slices_;
  Interleaver channels_;
  Interleaver banks_;
  Interleave sets_;
  unsigned page_bits_;
  unsigned piece_bits_;
  unsigned pair_bits_;
  unsigned run_bits_;
  unsigned runs_in_row_bits_;
};

}  // namespace gpusim
