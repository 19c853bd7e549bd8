#pragma once

#include "sm/data_path.hpp"
#include "sm/decoded.hpp"
#include "sm/pattern_cache.hpp"

namespace gpusim {

/// Banked shared memory: rules/banks.hpp counts an access's passes, and the data path times them.
class SharedMemory {
 public:
  SharedMemory(DataPath& data_path, PatternCache& patterns)
      : data_path_(data_path), patterns_(patterns) {}

  /// `addresses` is null if the trace lacks them; the access is then taken to have no conflict.
  Service access(const Decoded& decoded, Account& account, unsigned warp,
                 const LaneAddresses* addresses, Cycle now, Counts<InstructionCount>& counts);

 private:
  DataPath& data_path_;
  PatternCache& patterns_;
};

}  // namespace gpusim
