// Global atomics on one address take turns in its L2 slice. They are mended by adding up each
// block's updates first or, where a block already makes only one, by keeping several copies.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "advice/accesses.hpp"
#include "advice/block_totals.hpp"
#include "advice/reshape.hpp"
#include "base/text.hpp"
#include "isa/opcodes.hpp"
#include "render/figures.hpp"

namespace gpusim::advice {
namespace {

/// A swap or a comparison does not commute, so its updates cannot be combined.
bool can_be_combined(const Instruction& instruction) {
  const auto has = [&](std::string_view part) {
    return instruction.opcode.find(part) != std::string::npos;
  };
  return is_atomic(instruction.operation) && set_in(Space::Global, instruction) && !has(".CAS") &&
         !has(".EXCH");
}

/// The atomics of some of a kernel's blocks.
struct AtomicSurvey {
  std::uint64_t blocks = 0;
  std::map<std::uint32_t, std::uint64_t> updates_by_place;
  std::unordered_map<Address, std::uint64_t> updates_by_address;
  std::uint64_t updates = 0;
  std::uint64_t block_totals = 0;  ///< The updates that are left if each block combines its own.
  std::uint64_t most_addresses_of_a_block = 0;
  bool has_one_address_a_warp = true;

  void add(std::uint32_t place, const LaneAddresses& lanes, std::unordered_set<Address>& of_block) {
    updates_by_place[place] += count_bits(lanes.mask);
    updates += count_bits(lanes.mask);
    for (const unsigned lane : SetBits(lanes.mask)) {
      ++updates_by_address[lanes[lane]];
      of_block.insert(lanes[lane]);
      has_one_address_a_warp &= lanes[lane] == lanes[lowest_bit(lanes.mask)];
    }
  }

  /// The most updates of any aligned run of so many bytes.
  std::uint64_t hottest(unsigned bytes) const {
    std::unordered_map<Address, std::uint64_t> sums;
    std::uint64_t most = 0;
    for (const auto& [address, count] : updates_by_address) {
      most = std::max(most, sums[address / bytes] += count);
    }
    return most;
  }
};

AtomicSurvey survey_atomics(const Subject& subject) {
  constexpr std::uint64_t kBlocksRead = 64;
  constexpr std::uint64_t kEnoughUpdates = 1 << 17;
  const std::uint64_t blocks = subject.kernel.block_count();
  AtomicSurvey survey;
  WarpWalker walker(subject.kernel);
  for (std::uint64_t block = 0;
       block < blocks && (survey.blocks < 2 || survey.updates < kEnoughUpdates);
       block += divide_up(blocks, kBlocksRead)) {
    std::unordered_set<Address> of_block;
    for (unsigned warp = 0; warp < warps_per_block(subject.info()); ++warp) {
      walker.walk(block, warp, [&](const Step& step) {
        if (can_be_combined(subject.code()[step.first])) {
          survey.add(step.first, step.address_sets[0], of_block);
        }
      });
    }
    ++survey.blocks;
    survey.block_totals += of_block.size();
    survey.most_addresses_of_a_block =
        std::max<std::uint64_t>(survey.most_addresses_of_a_block, of_block.size());
  }
  return survey;
}

void combine_in_blocks(Mend& mend, const Subject& subject, const AtomicSurvey& survey,
                       std::uint32_t table_bytes) {
  constexpr std::uint64_t kMostSumsInRegisters = 4;
  std::vector<std::uint32_t> places;
  bool needs_old_value = false;
  for (const auto& [place, updates] : survey.updates_by_place) {
    places.push_back(place);
    needs_old_value |= !subject.code()[place].destinations.empty();
  }
  const bool in_registers = survey.has_one_address_a_warp && !needs_old_value &&
                            survey.most_addresses_of_a_block <= kMostSumsInRegisters;
  mend.change = in_registers
                    ? "Reduce within the block first: in a register, then across the warp with "
                      "__shfl_down_sync, then across warps in shared memory, as cub::BlockReduce "
                      "does. One thread of each block then makes the atomic."
                    : fmt::format(
                          "Give each block its own copy of the counters in shared memory "
                          "({}), update that, and add it to the global ones at the end.",
                          format_bytes(table_bytes));
  mend.simulated = "Each block combines its updates in that way, and makes one for each address.";
  const Totals totals = in_registers ? Totals::InRegisters : Totals::InSharedMemory;
  mend.write = [&subject, places, totals, table_bytes](TraceWriter& trace) {
    write_with_block_totals(trace, subject.kernel, places, totals, table_bytes);
  };
}

void spread_over_copies(Mend& mend, const Subject& subject) {
  constexpr std::uint64_t kCopies = 32;
  mend.change = fmt::format(
      "Keep {0} copies of the result, in different 128-byte lines. Have a block update copy "
      "blockIdx.x % {0}, and add them up afterwards.",
      kCopies);
  mend.simulated =
      "The blocks update those copies, and adding them up costs one launch's overhead.";
  mend.added_cycles = subject.gpu.launch.overhead;
  mend.write = [&subject](TraceWriter& trace) {
    write_with_copies(trace, subject.kernel, kCopies);
  };
}

}  // namespace

std::optional<Mend> mend_global_atomics(const Subject& subject) {
  constexpr double kLeastUpdatesOfAnAddress = 32;
  constexpr std::uint64_t kMostTableBytes = 48 << 10;
  constexpr double kCyclesPerUpdate = 2;
  const double most_updates = subject.result.metrics["global.atomic.requests"] * kWarpSize;
  if (most_updates * kCyclesPerUpdate < subject.least_cycles) {
    return std::nullopt;
  }
  const AtomicSurvey survey = survey_atomics(subject);
  if (survey.updates == 0) {
    return std::nullopt;
  }
  // The updates of an address that only one block makes do not grow with the number of blocks.
  const bool blocks_meet = survey.block_totals > survey.updates_by_address.size();
  const double scale = blocks_meet ? static_cast<double>(subject.kernel.block_count()) /
                                         static_cast<double>(survey.blocks)
                                   : 1;
  const double hottest = scale * static_cast<double>(survey.hottest(1));
  const auto busiest = std::ranges::max_element(survey.updates_by_place, {},
                                                [](const auto& each) { return each.second; });
  Mend mend{.cause = Cause::ContendedAtomics, .place = busiest->first};
  mend.promise =
      kCyclesPerUpdate * std::max(scale * static_cast<double>(survey.hottest(kLineBytes)),
                                  subject.per_busy_sm(most_updates));
  if (hottest < kLeastUpdatesOfAnAddress || mend.promise < subject.least_cycles) {
    return std::nullopt;
  }
  const Instruction& atomic = subject.code()[busiest->first];
  mend.finding = fmt::format(
      "Atomics on one address take turns in the L2, and {} updates {} about {} times.",
      printable(mnemonic_of(atomic.opcode)),
      survey.updates_by_address.size() == 1 ? "a single address" : "its busiest address",
      format_count(hottest));
  const std::uint64_t table_bytes = survey.most_addresses_of_a_block * atomic.bytes;
  if (survey.updates >= 2 * survey.block_totals && table_bytes <= kMostTableBytes) {
    combine_in_blocks(mend, subject, survey, static_cast<std::uint32_t>(table_bytes));
  } else if (blocks_meet && atomic.destinations.empty() &&
             mend.promise > subject.gpu.launch.overhead) {
    spread_over_copies(mend, subject);
    if (survey.most_addresses_of_a_block >= kWarpSize && table_bytes <= kMostTableBytes) {
      mend.change += " Or give each block many more elements, and its own copy in shared memory.";
    }
  } else {
    return std::nullopt;
  }
  return mend;
}

}  // namespace gpusim::advice
