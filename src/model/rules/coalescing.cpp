#include "rules/coalescing.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "base/bits.hpp"
#include "base/host_instructions.hpp"

namespace gpusim {
namespace {

/// Gathers ranges of bytes into a footprint.
class Gatherer {
 public:
  explicit Gatherer(Footprint& footprint) : footprint_(footprint) {
    footprint.lines.clear();
    footprint.transactions.clear();
  }

  /// Adds what one lane accesses. Returns whether another lane already had its first byte.
  bool add(Address address, unsigned bytes) {
    bool repeated = false;
    for (unsigned done = 0; done < bytes;) {
      const auto start = static_cast<unsigned>((address + done) % kSectorBytes);
      const unsigned length = std::min(bytes - done, kSectorBytes - start);
      const auto sector = static_cast<unsigned>((address + done) / kSectorBytes % kSectorsPerLine);
      const auto added = static_cast<std::uint32_t>(low_bits(length) << start);

      LineAccess& line = find((address + done) / kLineBytes);
      std::uint32_t& held = line.bytes.sectors[sector];
      repeated |= done == 0 && (held & bit(start)) != 0;
      distinct_bytes_ += (held & added) == 0 ? length : count_bits(added & ~held);
      held |= added;
      line.sectors |= static_cast<SectorMask>(1U << sector);
      done += length;
    }
    return repeated;
  }

  LineAccess& find(Line line) {
    // Most lanes of a scattered access have a line to themselves; the filter spares their search.
    const auto filter_place = static_cast<unsigned>(scramble(line) >> 56);
    std::uint64_t& filter = seen_[filter_place / 64];
    std::vector<LineAccess>& lines = footprint_.lines;
    if ((filter & bit(filter_place % 64)) != 0) {
      const auto found = std::find_if(lines.rbegin(), lines.rend(),
                                      [line](const LineAccess& held) { return held.line == line; });
      if (found != lines.rend()) {
        return *found;
      }
    }
    filter |= bit(filter_place % 64);
    return lines.emplace_back(LineAccess{.line = line});
  }

  void finish() {
    footprint_.sectors = 0;
    for (const LineAccess& line : footprint_.lines) {
      footprint_.sectors += count_sectors(line.sectors);
    }
    footprint_.ideal_sectors = divide_up(distinct_bytes_, kSectorBytes);
  }

 private:
  Footprint& footprint_;
  std::array<std::uint64_t, 4> seen_{};
  unsigned distinct_bytes_ = 0;
};

std::uint8_t other_lanes_at(const LaneAddresses& addresses, Address address) {
  // Every lane is looked at, so that the host can take several at once.
  Address count = 0;
  for (Address lane = 0; lane < kWarpSize; ++lane) {
    const bool same = (*addresses.offsets)[lane] == address - addresses.base;
    count += (Address{addresses.mask} >> lane) & (same ? 1 : 0);
  }
  return static_cast<std::uint8_t>(count - 1);
}

void gather_sectors(const LaneAddresses& addresses, unsigned bytes, Footprint& footprint) {
  Gatherer gatherer(footprint);
  for (const unsigned lane : SetBits(addresses.mask)) {
    const Address address = addresses[lane];
    if (gatherer.add(address, bytes)) {
      LineAccess& line = gatherer.find(address / kLineBytes);
      std::uint8_t& repeats = line.repeats[address / kSectorBytes % kSectorsPerLine];
      repeats = std::max(repeats, other_lanes_at(addresses, address));
    }
  }
  gatherer.finish();
}

Address interleaved(Address offset, unsigned lane) {
  return offset / kWordBytes * kLineBytes + Address{lane} * kWordBytes + offset % kWordBytes;
}

void gather_local_sectors(const LaneAddresses& addresses, unsigned bytes, Footprint& footprint) {
  Gatherer gatherer(footprint);
  for (const unsigned lane : SetBits(addresses.mask)) {
    for (unsigned done = 0; done < bytes;) {
      const Address offset = addresses[lane] + done;
      const auto in_word = static_cast<unsigned>(offset % kWordBytes);
      const unsigned length = std::min(bytes - done, kWordBytes - in_word);
      gatherer.add(interleaved(offset, lane), length);
      done += length;
    }
  }
  gatherer.finish();
}

LaneAddresses only(LaneAddresses addresses, std::uint64_t lanes) {
  addresses.mask &= static_cast<LaneMask>(lanes);
  return addresses;
}

/// Where a half-warp's lane 0 would be, going by `lane`, if the half-warp were in sequence.
Address start_by(const LaneAddresses& half, unsigned lane, unsigned bytes) {
  return half[lane] - Address{lane % kHalfWarpSize} * bytes;
}

/// Fills a footprint with the transactions of the rule Lines or Strict.
class Transactions {
 public:
  Transactions(Footprint& footprint, Coalescing rule) : footprint_(footprint), rule_(rule) {
    footprint.lines.clear();
    footprint.transactions.clear();
    footprint.sectors = 0;
    footprint.ideal_sectors = 0;
  }

  void add(const LaneAddresses& addresses, unsigned bytes) {
    const unsigned size = rule_ == Coalescing::Lines ? lanes_per_request(bytes) : kHalfWarpSize;
    for (unsigned first = 0; first < kWarpSize; first += size) {
      const LaneAddresses request = only(addresses, low_bits(size) << first);
      if (request.mask == 0) {
        continue;
      }
      if (rule_ == Coalescing::Lines) {
        add_whole_lines(request, bytes);
      } else if (sequence_of(request, bytes) == Sequence::Kept) {
        add_segment(request, bytes);
      } else {
        add_each_lane(request, bytes);
      }
    }
  }

 private:
  void add_whole_lines(const LaneAddresses& request, unsigned bytes) {
    gather_sectors(request, bytes, wanted_);
    for (LineAccess line : wanted_.lines) {
      line.sectors = kAllSectors;
      append(line, request.mask);
    }
    footprint_.ideal_sectors += kSectorsPerLine;
  }

  /// The whole segment moves, however few of its lanes are active.
  void add_segment(const LaneAddresses& half, unsigned bytes) {
    gather_sectors(half, bytes, wanted_);
    const Address start = start_of_sequence(half, bytes);
    const unsigned length = alignment_under(Coalescing::Strict, bytes);
    for (unsigned done = 0; done < kHalfWarpSize * bytes; done += length) {
      const Line number = (start + done) / kLineBytes;
      const auto found =
          std::find_if(wanted_.lines.begin(), wanted_.lines.end(),
                       [number](const LineAccess& held) { return held.line == number; });
      LineAccess line = found != wanted_.lines.end() ? *found : LineAccess{.line = number};
      line.sectors = static_cast<SectorMask>(low_bits(length / kSectorBytes)
                                             << (start % kLineBytes / kSectorBytes));
      append(line, half.mask);
    }
    footprint_.ideal_sectors += kHalfWarpSize * bytes / kSectorBytes;
  }

  void add_each_lane(const LaneAddresses& half, unsigned bytes) {
    for (const unsigned lane : SetBits(half.mask)) {
      gather_sectors(only(half, bit(lane)), bytes, wanted_);
      for (const LineAccess& line : wanted_.lines) {
        append(line, LaneMask{1} << lane);
      }
    }
    footprint_.ideal_sectors +=
        std::min(count_bits(half.mask), divide_up(kHalfWarpSize * bytes, kSectorBytes));
  }

  void append(const LineAccess& line, LaneMask lanes) {
    footprint_.lines.push_back(line);
    footprint_.transactions.push_back(lanes);
    footprint_.sectors += count_sectors(line.sectors);
  }

  Footprint& footprint_;
  Coalescing rule_;
  Footprint wanted_;  ///< What the lanes of the request in hand touch.
};

constexpr unsigned kLinesInWavefront = 4;

unsigned tag_bank(Line line) {
  // Each bit of the bank is the parity of some bits of the line. These give the H100's count of
  // tag wavefronts on every measured pattern.
  constexpr Line kUpperBitMask = 0b1110111101010110101;
  constexpr Line kLowerBitMask = 0b1011010111101101111;
  return 2 * __builtin_parityll(line & kUpperBitMask) + __builtin_parityll(line & kLowerBitMask);
}

/// The most lines that want a word from the same bank.
unsigned deepest_bank(std::span<const LineAccess> lines) {
  constexpr std::uint32_t kFirstByteOfEachWord = 0x11111111;
  // A bit for each bank that more than 0, 1, 2 and 3 of the lines use.
  std::array<std::uint32_t, kLinesInWavefront> deeper{};
  for (const LineAccess& line : lines) {
    std::uint32_t banks = 0;
    for (unsigned sector = 0; sector < kSectorsPerLine; ++sector) {
      const std::uint32_t halves = line.bytes.sectors[sector] | line.bytes.sectors[sector] >> 1;
      banks |= ((halves | halves >> 2) & kFirstByteOfEachWord) << sector;
    }
    for (std::uint32_t& level : deeper) {
      banks &= std::exchange(level, level | banks);
    }
  }
  return kLinesInWavefront - static_cast<unsigned>(std::count(deeper.begin(), deeper.end(), 0U));
}

}  // namespace

void coalesce(const LaneAddresses& addresses, unsigned bytes, Footprint& footprint,
              Coalescing rule) {
  if (rule == Coalescing::Sectors || bytes == 0) {
    run_optimized([&] { gather_sectors(addresses, bytes, footprint); });
  } else {
    Transactions(footprint, rule).add(addresses, bytes);
  }
}

void coalesce_local(const LaneAddresses& addresses, unsigned bytes, Footprint& footprint,
                    Coalescing rule) {
  if (rule == Coalescing::Sectors) {
    run_optimized([&] { gather_local_sectors(addresses, bytes, footprint); });
    return;
  }
  Transactions transactions(footprint, rule);
  for (unsigned done = 0; done < bytes; done += kWordBytes) {
    LaneArray words{};
    for (const unsigned lane : SetBits(addresses.mask)) {
      words[lane] = interleaved(addresses[lane] + done, lane);
    }
    transactions.add({.mask = addresses.mask, .offsets = &words}, std::min(bytes, kWordBytes));
  }
}

unsigned lanes_per_request(unsigned bytes) {
  return std::clamp(kLineBytes / std::bit_ceil(bytes), 1U, kWarpSize);
}

Address start_of_sequence(const LaneAddresses& half, unsigned bytes) {
  return start_by(half, lowest_bit(half.mask), bytes);
}

Sequence sequence_of(const LaneAddresses& half, unsigned bytes) {
  if (bytes < kWordBytes) {
    return Sequence::TooNarrow;
  }
  const Address start = start_of_sequence(half, bytes);
  for (const unsigned lane : SetBits(half.mask)) {
    if (start_by(half, lane, bytes) != start) {
      return Sequence::OutOfOrder;
    }
  }
  return start % alignment_under(Coalescing::Strict, bytes) == 0 ? Sequence::Kept
                                                                 : Sequence::Misaligned;
}

unsigned tag_wavefronts(const Footprint& footprint, unsigned banks, Line shift) {
  const std::vector<LineAccess>& lines = footprint.lines;
  if (lines.size() <= 1 || !footprint.transactions.empty()) {
    return static_cast<unsigned>(lines.size());
  }
  std::array<unsigned, 4> lines_in_bank{};
  for (const LineAccess& access : lines) {
    ++lines_in_bank[tag_bank(access.line + shift) & (banks - 1)];
  }
  return *std::max_element(lines_in_bank.begin(), lines_in_bank.end());
}

unsigned data_wavefronts(const Footprint& footprint) {
  unsigned wavefronts = 0;
  for (std::span rest = footprint.lines; !rest.empty();) {
    const std::size_t count = std::min<std::size_t>(rest.size(), kLinesInWavefront);
    wavefronts += deepest_bank(rest.first(count));
    rest = rest.subspan(count);
  }
  return wavefronts;
}

}  // namespace gpusim
