#include "trace/import/mbarrier_ledger.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gpusim {

void MbarrierLedger::add(const Execution& execution) {
  if (execution.mask == 0) {
    return;
  }
  const Instruction& instruction = kernel_.code().instructions[execution.instruction];
  const std::span<const LaneAddresses> sets = execution.address_sets;
  const std::uint64_t block = execution.warp.block;
  if (instruction.operation == Operation::BulkCopy) {
    add_copy(unpack_bulk_copy(sets[0]), block);
  } else if (instruction.operation == Operation::AsyncStore) {
    for (const unsigned lane : SetBits(sets[1].mask)) {
      account_at(sets[1][lane], block).bytes_due -= instruction.bytes;
    }
  } else if (instruction.operation == Operation::Mbarrier) {
    for (const unsigned lane : SetBits(sets[0].mask)) {
      add_action(unpack_mbarrier_action(sets[1][lane]), execution.warp.warp,
                 account_at(sets[0][lane], block));
    }
  }
}

std::optional<std::string> MbarrierLedger::endless_wait() const {
  for (const auto& [place, account] : accounts_) {
    const std::uint64_t phases =
        account.arrivals_per_phase == 0 ? 0 : account.arrivals / account.arrivals_per_phase;
    const bool lacks_arrivals = !account.changes && phases < account.phases_awaited;
    if (lacks_arrivals || (account.phases_awaited > 0 && account.bytes_due != 0)) {
      return fmt::format("Block {} waits at the mbarrier at {:#x}, but the trace {}", place.first,
                         place.second,
                         lacks_arrivals ? "lacks its count or some of its arrivals"
                                        : "copies other bytes than it expects");
    }
  }
  return std::nullopt;
}

MbarrierLedger::Account& MbarrierLedger::account_at(Address address, std::uint64_t block) {
  const KernelInfo& info = kernel_.info();
  const Dim3 own = coordinates_in(info.grid, block);
  const Dim3& size = info.cluster;
  const Dim3 peer = coordinates_in(size, rank_of(address, rank_in(size, own)));
  const Dim3 place{own.x - own.x % size.x + peer.x, own.y - own.y % size.y + peer.y,
                   own.z - own.z % size.z + peer.z};
  return accounts_[{index_in(info.grid, place), offset_of(address)}];
}

void MbarrierLedger::add_copy(const BulkCopy& copy, std::uint64_t block) {
  if (copy.kind != BulkCopy::Kind::Load && copy.kind < BulkCopy::Kind::ClusterStore) {
    return;
  }
  const std::int64_t bytes = copy.moved_bytes(kernel_.tensor_maps());
  if (copy.multicast == 0) {
    account_at(copy.mbarrier, block).bytes_due -= bytes;
  }
  for (const unsigned rank : SetBits(std::uint32_t{copy.multicast})) {
    account_at(offset_of(copy.mbarrier) | (rank + 1) << kRankShift, block).bytes_due -= bytes;
  }
}

void MbarrierLedger::add_action(const MbarrierAction& action, std::uint32_t warp,
                                Account& account) {
  using enum MbarrierAction::Kind;
  if (action.kind == Init) {
    account.arrivals_per_phase = action.count;
  } else if (action.kind == Wait) {
    // A wait for parity 0 needs an odd number of ended phases, and one for parity 1 an even number.
    const std::uint64_t seen =
        std::exchange(account.latest_warp, warp) == warp ? account.phases_seen : 0;
    account.phases_seen = seen + (seen % 2 == action.count ? 1 : 0);
    account.phases_awaited = std::max(account.phases_awaited, account.phases_seen);
  } else if (action.kind != Test) {
    account.arrivals += action.count;
    account.bytes_due += action.bytes;
    account.changes = account.changes || action.kind == ArriveAndDrop || action.kind == Invalidate;
  }
}

}  // namespace gpusim
