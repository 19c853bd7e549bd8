// What Hopper's asynchronous instructions count, with no timing.
#include <algorithm>

#include "interconnect/messages.hpp"
#include "isa/checks.hpp"
#include "sm/async_rules.hpp"
#include "survey/untimed_execution.hpp"
#include "trace/kernel_walk.hpp"

namespace gpusim {
namespace {

constexpr ByteMask kWholeLine{{~0U, ~0U, ~0U, ~0U}};

void count_mbarrier_actions(const LaneAddresses& addresses, const LaneAddresses& actions,
                            Counts<MachineCount>& machine) {
  using enum MbarrierAction::Kind;
  for_each_action(addresses, actions, [&](ClusterAddress, const MbarrierAction& action) {
    if (action.kind == Wait) {
      ++machine[MachineCount::MbarrierWaits];
    } else if (action.kind != Test && action.kind != Init) {
      machine[MachineCount::MbarrierArrivals] += action.count;
    }
  });
}

/// Calls `visit` with the part of each row that is in bounds, and the bytes of the rest.
void for_each_row(const BulkCopy& copy, std::span<const TensorMap> maps, auto visit) {
  if (!copy.map) {
    visit(ByteRange{copy.address, copy.bytes}, 0U);
    return;
  }
  const TensorMap& map = maps[*copy.map];
  for (TileWalk walk(map, copy.coordinates, copy.filter_offsets); !walk.done(); walk.advance()) {
    const TileRow row = walk.row();
    visit(ByteRange{row.address, row.bytes}, map.row_bytes() - row.bytes);
  }
}

}  // namespace

TouchedLines UntimedExecution::execute_async(std::uint32_t instruction,
                                             Counts<InstructionCount>& counts,
                                             Counts<MachineCount>& machine) {
  const Decoded& decoded = code_[instruction];
  for (const unsigned slot : std::span(slots_).first(decoded.address_sets)) {
    argument_slots_ |= bit(slot);
  }
  if (decoded.address_sets == 0 || sets_[0].mask == 0) {
    return {};
  }
  check_arguments(kernel_, instruction, std::span(sets_).first(decoded.address_sets));
  switch (decoded.route) {
    case Route::BulkCopy:
      return copy_in_bulk(unpack_bulk_copy(sets_[0]), counts, machine);
    case Route::Wgmma:
      ++machine[MachineCount::WgmmaProducts];
      machine[MachineCount::WgmmaOperandBytes] +=
          operand_bytes(decoded, unpack_warpgroup_mma(sets_[0])) / kWarpgroupWarps;
      break;
    case Route::Mbarrier:
      count_mbarrier_actions(sets_[0], sets_[1], machine);
      break;
    case Route::RemoteShared:
      access_other_blocks(decoded, counts);
      break;
    default:
      break;
  }
  return {};
}

TouchedLines UntimedExecution::copy_in_bulk(const BulkCopy& copy, Counts<InstructionCount>& counts,
                                            Counts<MachineCount>& machine) {
  ++counts[InstructionCount::Requests];
  ++machine[MachineCount::TmaCopies];
  if (goes_to_another_block(copy.kind)) {
    return {};
  }
  lines_.clear();
  std::uint64_t sectors = 0;
  std::uint64_t zero_sectors = 0;
  for_each_row(copy, kernel_.tensor_maps(), [&](ByteRange rest, std::uint32_t outside) {
    machine[MachineCount::TmaOutOfBoundsBytes] += outside;
    zero_sectors += divide_up(outside, kSectorBytes);
    machine[byte_counter_of(copy.kind)] += rest.bytes;
    while (rest.bytes > 0) {
      const ByteRange piece{rest.first, std::min(rest.bytes, kLineBytes - rest.first % kLineBytes)};
      const ByteMask bytes =
          piece.bytes == kLineBytes ? kWholeLine : piece.bytes_in(piece.first_line());
      lines_.push_back({piece.first_line(), bytes, bytes.touched_sectors()});
      sectors += piece.sectors();
      counts[InstructionCount::IdealSectors] += divide_up<std::uint64_t>(piece.bytes, kSectorBytes);
      rest = {piece.first + piece.bytes, rest.bytes - piece.bytes};
    }
  });
  counts[InstructionCount::Sectors] += sectors;
  machine[MachineCount::TmaRequests] += lines_.size();
  if (copy.kind == BulkCopy::Kind::Load) {
    const unsigned others = count_bits(copy.multicast & ~bit(rank_));
    machine[MachineCount::TmaMulticastBytes] += (sectors + zero_sectors) * kSectorBytes * others;
  }
  return {.lines = lines_, .kind = request_kind_of(copy.kind), .hint = copy.hint, .map = copy.map};
}

void UntimedExecution::access_other_blocks(const Decoded& decoded,
                                           Counts<InstructionCount>& counts) {
  ++counts[InstructionCount::Requests];
  std::array<LaneMask, kMaxClusterBlocks> lanes_by_rank{};
  for (const unsigned lane : SetBits(sets_[0].mask)) {
    lanes_by_rank[rank_of(sets_[0][lane], rank_)] |= LaneMask{1} << lane;
  }
  for (LaneAddresses addresses = sets_[0]; const LaneMask lanes : lanes_by_rank) {
    if (lanes != 0) {
      addresses.mask = lanes;
      const BankCost cost = patterns_.shared(addresses, decoded.bytes, decoded.bank_access);
      counts[InstructionCount::Wavefronts] += cost.wavefronts;
      counts[InstructionCount::IdealWavefronts] += cost.ideal_wavefronts;
    }
  }
}

}  // namespace gpusim
