// How many passes (wavefronts) one warp's access to shared or constant memory takes.
#pragma once

#include <cstdint>
#include <vector>

#include "config/gpu_config.hpp"
#include "isa/instruction.hpp"
#include "isa/lanes.hpp"

namespace gpusim {

constexpr unsigned kMaxBanks = 256;

enum class BankAccess : std::uint8_t {
  Load,
  Store,
  Matrix,  ///< ldmatrix and stmatrix, whose lanes never pair up.
  Atomic,  ///< Lanes with the same word take turns, as they cannot share a result.
};

BankAccess bank_access_of(const Instruction& instruction);

/// How a memory is banked.
///
/// Under ConflictRule::Warp, each group of lanes takes as many wavefronts as the most distinct
/// words that it wants from one bank.
///
/// Under ConflictRule::HalfWarp (compute capability 1.x), each half-warp makes a request for each
/// 4-byte word of the access. In a wavefront every bank serves one lane, but that a load broadcasts
/// one word to all who want it, and that stores to one address are one store.
struct Banks {
  unsigned count = 0;
  ConflictRule rule = ConflictRule::Warp;
};

inline Banks banks_of(const SharedConfig& shared) {
  return {shared.banks, shared.conflict_rule};
}

struct BankCost {
  unsigned wavefronts = 0;
  unsigned ideal_wavefronts = 0;  ///< Had the same words been spread evenly over the banks.
  unsigned cycles = 0;  ///< A wide access takes a cycle for each group of lanes, even an idle one.

  unsigned conflicts() const { return wavefronts - ideal_wavefronts; }
};

/// How many consecutive lanes are served together: 32 up to 4 bytes, 16 for 8 and 8 for 16, or
/// twice that for a load in which the lanes read in pairs. By half-warps it is always 16.
unsigned lanes_per_group(const LaneAddresses& addresses, unsigned bytes, BankAccess access,
                         ConflictRule rule = ConflictRule::Warp);

BankCost bank_cost(const LaneAddresses& addresses, unsigned bytes, BankAccess access, Banks banks);

struct ServedWord {
  unsigned lane = 0;
  unsigned bank = 0;
  unsigned wavefront = 0;  ///< From 0. Within a bank, lower lanes are taken to go first.
  bool late = false;       ///< Whether that is after the first wavefront of its request.
};

/// The same rule in full: where and when each word of each lane is served.
std::vector<ServedWord> served_words(const LaneAddresses& addresses, unsigned bytes,
                                     BankAccess access, Banks banks);

/// cp.async reads its source once for each pass that its destination needs. Returns the lanes of
/// the first pass: in each group, the first lane in each bank.
LaneMask first_copy_pass(const LaneAddresses& destination, unsigned bytes, unsigned banks);

/// A constant load is replayed once for each distinct address. Returns the first lane of each.
LaneMask distinct_lanes(const LaneAddresses& addresses);

}  // namespace gpusim
