#pragma once

#include <array>
#include <cstdint>

#include "rules/banks.hpp"
#include "rules/coalescing.hpp"

namespace gpusim {

/// Memoises the coalescing and bank rules for recurring lane patterns, so that a regular access is
/// never expanded into its lanes. It is no part of the GPU, and changes no result.
class PatternCache {
 public:
  /// An access through the L1, valid until the next call.
  struct Coalesced {
    const Footprint& footprint;
    Line shift = 0;  ///< To be added to each of its lines.
    BankCost banks;  ///< In the L1's data array.
  };

  /// Perfect banks have no conflicts.
  explicit PatternCache(Banks banks, bool perfect = false) : banks_(banks), perfect_(perfect) {}

  /// Shapes mean something only within one kernel. Says which kernel the next accesses are of.
  void select_kernel(std::uint32_t serial) { kernel_ = serial + 1; }

  Coalesced global(const LaneAddresses& addresses, unsigned bytes,
                   Coalescing coalescing = Coalescing::Sectors);
  Coalesced local(const LaneAddresses& addresses, unsigned bytes,
                  Coalescing coalescing = Coalescing::Sectors);
  BankCost shared(const LaneAddresses& addresses, unsigned bytes, BankAccess access);
  LaneMask constant(const LaneAddresses& addresses);

 private:
  enum class Rule : std::uint8_t { Global, Local, Shared, Constant };

  /// A rule's arguments, apart from the addresses.
  struct Query {
    Rule rule = Rule::Global;
    unsigned bytes = 0;
    /// The BankAccess of a shared access, or the Coalescing of a global or local one.
    unsigned variant = 0;
  };

  /// Packed into whole words, which the host compares much faster than separate fields.
  struct Key {
    std::uint64_t lanes = 0;  ///< The shape and the mask.
    std::uint64_t rest = 0;   ///< The kernel, the query and the alignment.

    bool operator==(const Key&) const = default;
  };

  struct Entry {
    Key key;
    BankCost cost;
    LaneMask distinct = 0;
    Footprint footprint;
  };

  /// The entry for an access, filled by `work_out` if it is not there. A rule gives the same answer
  /// for bases that are a multiple of `period` apart, so `work_out` sees one of them for all.
  template <typename WorkOut>
  const Entry& find(const LaneAddresses& addresses, Query query, unsigned period, WorkOut work_out);

  static constexpr unsigned kIndexBits = 9;

  Banks banks_;
  bool perfect_;
  std::uint32_t kernel_ = 1;
  Entry one_off_;
  std::array<Entry, 1U << kIndexBits> entries_;
};

}  // namespace gpusim
