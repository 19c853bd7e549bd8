#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/bits.hpp"
#include "base/text.hpp"
#include "explain/explanation.hpp"

namespace gpusim::explain {
namespace {

using Sentences = std::vector<std::string>;

struct CostedAccess {
  const WarpAccess& access;
  const Hardware& hardware;
  const AccessPicture& picture;
  AccessCost cost;
};

std::string name_lanes(LaneMask lanes) {
  return (count_bits(lanes) == 1 ? "lane " : "lanes ") + list_lanes(lanes);
}

std::uint64_t distance_between_lanes(const WarpAccess& access) {
  const auto step = static_cast<std::uint64_t>(access.stride().value_or(0));
  return std::min(step, -step);
}

std::string describe_busiest_bank(const CostedAccess& result, unsigned group_size) {
  struct Queue {
    unsigned bank = 0;
    unsigned turns = 0;
    LaneMask lanes = 0;
  };
  std::map<std::pair<unsigned, unsigned>, Queue> queues;
  Queue longest;
  for (const AccessPicture::Row& row : result.picture.rows) {
    for (unsigned bank = 0; bank < row.cells.size(); ++bank) {
      if (const LaneMask lanes = row.cells[bank].lanes; lanes != 0) {
        Queue& queue = queues[{lowest_bit(lanes) / group_size, bank}];
        queue = {bank, queue.turns + 1, queue.lanes | lanes};
        longest = queue.turns > longest.turns ? queue : longest;
      }
    }
  }
  const bool atomic = result.access.kind == BankAccess::Atomic;
  if (result.hardware.banks.rule == ConflictRule::HalfWarp) {
    return fmt::format("Bank {} is needed {} times by {}, so they take turns.", longest.bank,
                       longest.turns, name_lanes(longest.lanes));
  }
  return fmt::format("Bank {} is asked for {} {} by {}, so they take turns.", longest.bank,
                     longest.turns, atomic ? "updates" : "different words",
                     name_lanes(longest.lanes));
}

bool lanes_share_a_cell(const AccessPicture& picture) {
  return std::any_of(picture.rows.begin(), picture.rows.end(), [](const AccessPicture::Row& row) {
    return std::any_of(row.cells.begin(), row.cells.end(),
                       [](const AccessPicture::Cell& cell) { return count_bits(cell.lanes) > 1; });
  });
}

void add_groups_in_warp(const WarpAccess& access, unsigned group_size, Sentences& reasons) {
  if (group_size < kWarpSize) {
    reasons.push_back(fmt::format(
        "At {} bytes each, lanes are served {} at a time, and conflict only within their group.",
        access.bytes, group_size));
  }
  if (group_size > lanes_per_group(access.lanes(), access.bytes, BankAccess::Store)) {
    reasons.emplace_back("The lanes read in pairs, so twice as many as usual are served together.");
  }
}

void add_half_warps(const WarpAccess& access, Sentences& reasons) {
  reasons.emplace_back("Each half-warp is served apart, so lanes conflict only within their half.");
  if (access.bytes > kWordBytes) {
    reasons.push_back(fmt::format(
        "An access of {} bytes is split into {} of 4 bytes, so even side by side its lanes skip "
        "banks. An array for each word avoids that.",
        access.bytes, divide_up(access.bytes, kWordBytes)));
  }
}

/// How lanes that access the same word are served; empty if there are none.
std::string describe_sharing(const CostedAccess& result) {
  const WarpAccess& access = result.access;
  if (access.kind == BankAccess::Atomic && distinct_lanes(access.lanes()) != access.mask) {
    return "Atomics take turns even at the same address, which no layout can mend.";
  }
  if (result.hardware.banks.rule == ConflictRule::HalfWarp) {
    if (access.kind == BankAccess::Load && lanes_share_a_cell(result.picture)) {
      return "A wavefront broadcasts only one word. Lanes that share any other word take turns.";
    }
    if (access.kind == BankAccess::Store && distance_between_lanes(access) % kWordBytes != 0) {
      return "Lanes that write different bytes of one word also take turns.";
    }
  }
  return lanes_share_a_cell(result.picture)
             ? "Lanes that want the same word are served together, at no cost."
             : "";
}

Sentences reasons_in_banks(const CostedAccess& result) {
  const WarpAccess& access = result.access;
  const auto [banks, rule] = result.hardware.banks;
  Sentences reasons = {fmt::format(
      "The 4-byte word w lies in bank w % {}, and a bank serves one word in each wavefront.",
      banks)};
  const unsigned group_size = lanes_per_group(access.lanes(), access.bytes, access.kind, rule);
  if (rule == ConflictRule::HalfWarp) {
    add_half_warps(access, reasons);
  } else {
    add_groups_in_warp(access, group_size, reasons);
  }
  const std::uint64_t distance = distance_between_lanes(access);
  if (distance > access.bytes && distance % kWordBytes == 0) {
    const std::uint64_t step = distance / kWordBytes % banks;
    reasons.push_back(fmt::format("Neighbouring lanes are {} apart, which is {}.",
                                  count_of(distance / kWordBytes, "word"),
                                  step == 0 ? "the same bank again" : count_of(step, "bank")));
  }
  if (result.cost.excess() > 0) {
    reasons.push_back(describe_busiest_bank(result, group_size));
  }
  reasons.push_back(describe_sharing(result));
  std::erase(reasons, "");
  return reasons;
}

std::string cause_of_waste(const WarpAccess& access, Coalescing rule) {
  if (access.space == Space::Local) {
    return distinct_lanes(access.lanes()) == (access.mask & -access.mask)
               ? "Narrow elements and idle lanes leave gaps between the lanes' copies."
               : "The lanes use different indices, and each index has a line of its own.";
  }
  const std::uint64_t distance = distance_between_lanes(access);
  if (distance > access.bytes) {
    return fmt::format("Neighbouring lanes are {} bytes apart, but each wants only {}.",
                       with_thousands(distance), access.bytes);
  }
  const std::string_view unit = rule == Coalescing::Lines ? "line" : "sector";
  const Address lead = access.lowest() % alignment_under(rule, access.bytes);
  const bool unbroken =
      std::has_single_bit((std::uint64_t{access.mask} >> lowest_bit(access.mask)) + 1);
  if (distance == access.bytes && unbroken) {
    return fmt::format("The lanes are side by side, but start {} into a {}.",
                       count_of(lead, "byte"), unit);
  }
  return fmt::format("The lanes are scattered, and leave gaps in their {}s.", unit);
}

/// Why a half-warp does not coalesce under the strict rule; empty if it does.
std::string fault_in_sequence(const LaneAddresses& half, unsigned bytes) {
  const unsigned segment = alignment_under(Coalescing::Strict, bytes);
  switch (sequence_of(half, bytes)) {
    case Sequence::TooNarrow:
      return fmt::format("a word of {} is too narrow", count_of(bytes, "byte"));
    case Sequence::OutOfOrder:
      return distinct_lanes(half) == (half.mask & -half.mask)
                 ? "they want the same word, and there is no broadcast"
                 : "neighbouring lanes do not take neighbouring words, in order";
    case Sequence::Misaligned:
      return fmt::format("the words are in order, but start {} into a {}-byte segment",
                         count_of(start_of_sequence(half, bytes) % segment, "byte"), segment);
    case Sequence::Kept:
      break;
  }
  return "";
}

/// One sentence for both half-warps if they fail alike.
void add_faults_in_sequence(const WarpAccess& access, Sentences& reasons) {
  std::vector<std::pair<std::string, LaneMask>> faults;
  for (const LaneMask half : kHalfWarps) {
    const LaneAddresses lanes{.mask = access.mask & half, .offsets = &access.addresses};
    const std::string fault = lanes.mask == 0 ? "" : fault_in_sequence(lanes, access.bytes);
    if (!faults.empty() && faults.back().first == fault) {
      faults.back().second |= lanes.mask;
    } else if (!fault.empty()) {
      faults.emplace_back(fault, lanes.mask);
    }
  }
  for (const auto& [fault, lanes] : faults) {
    reasons.push_back(fmt::format("No coalescing for {}: {}.", name_lanes(lanes), fault));
  }
}

Sentences state_rule(const WarpAccess& access, const Hardware& hardware) {
  const Coalescing rule = access.coalescing(hardware);
  if (rule == Coalescing::Strict) {
    return {
        "Each half-warp is served apart. It coalesces only if lane k takes the k-th word of an "
        "aligned segment, with words of 4, 8 or 16 bytes. Then the whole segment moves; "
        "otherwise each lane moves 32 bytes in a transaction of its own."};
  }
  if (rule == Coalescing::Lines) {
    Sentences sentences = {"A load through the L1 moves whole aligned lines of 128 bytes."};
    if (access.bytes > kWordBytes && access.space != Space::Local) {
      sentences.push_back(fmt::format("At {} bytes each, lanes make their requests {} at a time.",
                                      access.bytes, lanes_per_request(access.bytes)));
    }
    return sentences;
  }
  Sentences sentences = {"Memory moves in aligned sectors of 32 bytes, four to a line."};
  if (hardware.coalescing == Coalescing::Lines) {
    sentences.emplace_back("On this GPU, only a load through the L1 moves whole lines.");
  }
  return sentences;
}

Sentences reasons_in_sectors(const CostedAccess& result) {
  const WarpAccess& access = result.access;
  const Coalescing rule = access.coalescing(result.hardware);
  Sentences reasons = state_rule(access, result.hardware);
  if (access.space == Space::Local) {
    reasons.emplace_back("The 32 lanes' copies of each word of local memory lie side by side.");
  }
  unsigned used = 0;
  for (const AccessPicture::Row& row : result.picture.rows) {
    used += row.used_bytes;
  }
  const std::uint64_t moved = result.cost.taken * kSectorBytes;
  reasons.push_back(fmt::format(
      "The warp uses {} of the {} bytes that it moves, in {}.", with_thousands(used),
      with_thousands(moved),
      count_of(result.picture.rows.size(), rule == Coalescing::Sectors ? "line" : "transaction")));
  if (rule == Coalescing::Strict && (access.space != Space::Local || access.bytes < kWordBytes)) {
    add_faults_in_sequence(access, reasons);
  } else if (result.cost.excess() > 0) {
    reasons.push_back(cause_of_waste(access, rule));
  }
  if (access.kind == BankAccess::Atomic && distinct_lanes(access.lanes()) != access.mask) {
    reasons.emplace_back("Atomics at the same address also take turns, in the L2.");
  }
  return reasons;
}

}  // namespace

Sentences reasons_for(const WarpAccess& access, const Hardware& hardware,
                      const AccessPicture& picture) {
  const CostedAccess result{access, hardware, picture, access.cost(hardware)};
  if (access.space != Space::Constant) {
    return access.space == Space::Shared ? reasons_in_banks(result) : reasons_in_sectors(result);
  }
  return {"The constant cache serves one address in each wavefront, to every lane that wants it.",
          result.cost.taken == 1
              ? "Here all lanes want the same address."
              : fmt::format("Here the lanes want {} different addresses.", result.cost.taken)};
}

}  // namespace gpusim::explain
