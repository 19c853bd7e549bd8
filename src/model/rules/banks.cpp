#include "rules/banks.hpp"

#include <algorithm>
#include <array>
#include <bitset>

#include "base/bits.hpp"
#include "base/host_instructions.hpp"
#include "rules/sectors.hpp"

namespace gpusim {
namespace {

/// Whether every active lane has the address of its neighbour `lane ^ distance`, if that is active.
bool reads_in_pairs(const LaneAddresses& addresses, unsigned distance) {
  for (const unsigned lane : SetBits(addresses.mask)) {
    const unsigned neighbour = lane ^ distance;
    if ((addresses.mask & bit(neighbour)) != 0 && addresses[lane] != addresses[neighbour]) {
      return false;
    }
  }
  return true;
}

/// The words that one group of lanes wants, by bank.
class BankLoad {
 public:
  explicit BankLoad(unsigned banks) : banks_(banks) {
    std::fill_n(newest_.begin(), banks, kNone);
    std::fill_n(depth_.begin(), banks, 0);
  }

  void add(std::uint64_t word, bool merge_repeats) {
    const unsigned bank = bank_of(word);
    if (merge_repeats && holds(bank, word)) {
      return;
    }
    wanted_[count_] = {word, newest_[bank]};
    newest_[bank] = count_++;
    deepest_ = std::max<unsigned>(deepest_, ++depth_[bank]);
  }

  unsigned bank_of(std::uint64_t word) const {
    return static_cast<unsigned>(std::has_single_bit(banks_) ? word & (banks_ - 1) : word % banks_);
  }

  /// How many words its bank serves before the latest request for `word`.
  unsigned turn_of(std::uint64_t word) const {
    const unsigned bank = bank_of(word);
    unsigned turn = depth_[bank] - 1U;
    for (unsigned place = newest_[bank]; wanted_[place].word != word;
         place = wanted_[place].older) {
      --turn;
    }
    return turn;
  }

  unsigned wavefronts() const { return deepest_; }
  unsigned ideal_wavefronts() const { return divide_up<unsigned>(count_, banks_); }

 private:
  static constexpr std::uint8_t kNone = 0xff;
  /// No group wants more: 16 lanes of 16 bytes, each misaligned so that it touches five words.
  static constexpr unsigned kMaxWords = 80;

  struct Wanted {
    std::uint64_t word;
    std::uint8_t older;  ///< The one before it in the same bank.
  };

  bool holds(unsigned bank, std::uint64_t word) const {
    for (unsigned place = newest_[bank]; place != kNone; place = wanted_[place].older) {
      if (wanted_[place].word == word) {
        return true;
      }
    }
    return false;
  }

  unsigned banks_;
  unsigned deepest_ = 0;
  std::uint8_t count_ = 0;
  std::array<std::uint8_t, kMaxBanks> newest_;
  std::array<std::uint8_t, kMaxBanks> depth_;
  std::array<Wanted, kMaxWords> wanted_;
};

/// Calls `visit(lane, word, its group's load, the earlier groups' wavefronts)` for each word.
template <typename Visit>
BankCost serve(const LaneAddresses& addresses, unsigned bytes, BankAccess access, unsigned banks,
               Visit visit) {
  BankCost cost;
  if (addresses.mask == 0 || bytes == 0) {
    return cost;
  }
  const unsigned group_size = lanes_per_group(addresses, bytes, access);
  for (unsigned first = 0; first < kWarpSize; first += group_size) {
    BankLoad load(banks);
    for (const unsigned lane : SetBits(addresses.mask & (low_bits(group_size) << first))) {
      const std::uint64_t first_word = addresses[lane] / kWordBytes;
      const auto words = divide_up<std::uint64_t>(addresses[lane] % kWordBytes + bytes, kWordBytes);
      for (std::uint64_t word = 0; word < words; ++word) {
        load.add(first_word + word, access != BankAccess::Atomic);
        visit(lane, first_word + word, load, cost.wavefronts);
      }
    }
    cost.wavefronts += load.wavefronts();
    cost.ideal_wavefronts += load.ideal_wavefronts();
  }
  // ldmatrix moves only the matrices that it names; the rest move a whole register a cycle.
  const unsigned floor = access == BankAccess::Matrix ? 0 : kWarpSize / group_size;
  cost.cycles = std::max(cost.wavefronts, floor);
  return cost;
}

/// The lanes among `lanes` whose address lies in the same `unit` of bytes as that of `lane`.
LaneMask lanes_like(const LaneAddresses& addresses, LaneMask lanes, unsigned lane, unsigned unit) {
  LaneMask alike = 0;
  for (const unsigned other : SetBits(lanes)) {
    alike |= addresses[other] / unit == addresses[lane] / unit ? LaneMask{1} << other : 0;
  }
  return alike;
}

/// The lanes that want the most wanted word. Which word the hardware broadcasts is unspecified.
LaneMask broadcast_lanes(const LaneAddresses& addresses, LaneMask waiting) {
  LaneMask most = 0;
  for (LaneMask left = waiting; left != 0;) {
    const LaneMask alike = lanes_like(addresses, left, lowest_bit(left), kWordBytes);
    most = count_bits(alike) > count_bits(most) ? alike : most;
    left &= ~alike;
  }
  return most;
}

unsigned bank_at(Address address, unsigned banks) {
  return static_cast<unsigned>(address / kWordBytes % banks);
}

/// Those of a half-warp's waiting lanes that its next wavefront serves.
LaneMask next_wavefront(const LaneAddresses& addresses, LaneMask waiting, BankAccess access,
                        unsigned banks) {
  const bool reads = access == BankAccess::Load || access == BankAccess::Matrix;
  LaneMask served = reads ? broadcast_lanes(addresses, waiting) : 0;
  std::bitset<kMaxBanks> taken;
  if (served != 0) {
    taken[bank_at(addresses[lowest_bit(served)], banks)] = true;
  }
  for (const unsigned lane : SetBits(waiting)) {
    const unsigned bank = bank_at(addresses[lane], banks);
    if (!taken[bank]) {
      taken[bank] = true;
      served |= access == BankAccess::Store ? lanes_like(addresses, waiting, lane, 1)
                                            : LaneMask{1} << lane;
    }
  }
  return served;
}

/// Calls `visit(a ServedWord)` for each word of each lane.
template <typename Visit>
BankCost serve_by_half_warps(LaneAddresses addresses, unsigned bytes, BankAccess access,
                             unsigned banks, Visit visit) {
  BankCost cost;
  for (unsigned done = 0; done < bytes; done += kWordBytes, addresses.base += kWordBytes) {
    for (const LaneMask half : kHalfWarps) {
      const LaneMask request = addresses.mask & half;
      unsigned wavefronts = 0;
      for (LaneMask waiting = request; waiting != 0; ++wavefronts) {
        const LaneMask served = next_wavefront(addresses, waiting, access, banks);
        for (const unsigned lane : SetBits(served)) {
          visit(ServedWord{lane, bank_at(addresses[lane], banks), cost.wavefronts + wavefronts,
                           wavefronts > 0});
        }
        waiting &= ~served;
      }
      cost.wavefronts += wavefronts;
      cost.ideal_wavefronts += std::min(wavefronts, divide_up(count_bits(request), banks));
      cost.cycles += std::max(1U, wavefronts);
    }
  }
  return cost;
}

}  // namespace

BankAccess bank_access_of(const Instruction& instruction) {
  switch (instruction.operation) {
    case Operation::Store:
      return BankAccess::Store;
    case Operation::MatrixLoad:
    case Operation::MatrixStore:
      return BankAccess::Matrix;
    case Operation::Atomic:
    case Operation::Reduction:
      // An increment that counts its lanes updates each word once, as a store does.
      return instruction.counts_lanes ? BankAccess::Store : BankAccess::Atomic;
    default:
      return BankAccess::Load;
  }
}

unsigned lanes_per_group(const LaneAddresses& addresses, unsigned bytes, BankAccess access,
                         ConflictRule rule) {
  if (rule == ConflictRule::HalfWarp) {
    return kHalfWarpSize;
  }
  if (bytes <= kWordBytes) {
    return kWarpSize;
  }
  const unsigned lanes = std::max(1U, kLineBytes / std::bit_ceil(bytes));
  const bool paired =
      access == BankAccess::Load && (reads_in_pairs(addresses, 1) || reads_in_pairs(addresses, 2));
  return paired ? 2 * lanes : lanes;
}

BankCost bank_cost(const LaneAddresses& addresses, unsigned bytes, BankAccess access, Banks banks) {
  const auto ignore = [](const auto&...) {};
  return banks.rule == ConflictRule::HalfWarp
             ? serve_by_half_warps(addresses, bytes, access, banks.count, ignore)
             : run_optimized([&] { return serve(addresses, bytes, access, banks.count, ignore); });
}

std::vector<ServedWord> served_words(const LaneAddresses& addresses, unsigned bytes,
                                     BankAccess access, Banks banks) {
  std::vector<ServedWord> words;
  if (banks.rule == ConflictRule::HalfWarp) {
    serve_by_half_warps(addresses, bytes, access, banks.count,
                        [&words](const ServedWord& word) { words.push_back(word); });
    return words;
  }
  serve(addresses, bytes, access, banks.count,
        [&words](unsigned lane, std::uint64_t word, const BankLoad& load, unsigned earlier) {
          const unsigned turn = load.turn_of(word);
          words.push_back({lane, load.bank_of(word), earlier + turn, turn > 0});
        });
  return words;
}

LaneMask first_copy_pass(const LaneAddresses& destination, unsigned bytes, unsigned banks) {
  const unsigned group_size = lanes_per_group(destination, bytes, BankAccess::Store);
  LaneMask pass = 0;
  for (unsigned first = 0; first < kWarpSize; first += group_size) {
    std::bitset<kMaxBanks> taken;
    for (const unsigned lane : SetBits(destination.mask & (low_bits(group_size) << first))) {
      const unsigned bank = bank_at(destination[lane], banks);
      pass |= taken[bank] ? 0 : LaneMask{1} << lane;
      taken[bank] = true;
    }
  }
  return pass;
}

LaneMask distinct_lanes(const LaneAddresses& addresses) {
  LaneMask firsts = 0;
  for (const unsigned lane : SetBits(addresses.mask)) {
    bool repeated = false;
    for (const unsigned earlier : SetBits(firsts)) {
      repeated |= addresses[earlier] == addresses[lane];
    }
    firsts |= repeated ? 0 : LaneMask{1} << lane;
  }
  return firsts;
}

}  // namespace gpusim
