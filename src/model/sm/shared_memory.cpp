#include "sm/shared_memory.hpp"

#include <algorithm>

namespace gpusim {

Service SharedMemory::access(const Decoded& decoded, Account& account, unsigned warp,
                             const LaneAddresses* addresses, Cycle now,
                             Counts<InstructionCount>& counts) {
  const BankCost cost = addresses != nullptr
                            ? patterns_.shared(*addresses, decoded.bytes, decoded.bank_access)
                            : BankCost{1, 1, 1};
  count_request(counts, cost.wavefronts, cost.ideal_wavefronts);
  const Service service =
      data_path_.serve(account, warp, std::max(1U, cost.cycles), cost.conflicts(), now);
  return {service.start, service.ready + decoded.latency};
}

}  // namespace gpusim
