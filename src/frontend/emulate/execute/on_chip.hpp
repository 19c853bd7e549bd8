#pragma once

#include <deque>

#include "emulate/execute/buffer.hpp"

namespace gpusim::ptx {

/// The variables that one interpreted kernel has in shared or in constant memory. They get
/// addresses here but no bytes: those of shared memory are each block's, at the traced addresses.
class OnChipSpace {
 public:
  static constexpr unsigned kRangeBits = 22;  ///< The addresses have 32.
  static constexpr Word kRoom = Word{1} << (kRangeBits - 1);

  /// Throws InputError if there is no room. The reference stays valid.
  Buffer& place(const std::string& name, Word size, Word alignment);

  /// The variable in whose range the address lies, or null.
  Buffer* nearest(Address address) const { return ranges_.owner_of(address); }
  /// What the variables take when they are packed.
  Word used_bytes() const { return used_bytes_; }
  const std::deque<Buffer>& variables() const { return variables_; }

 private:
  RangeTable ranges_{kRangeBits, 1};
  Word used_bytes_ = 0;
  std::deque<Buffer> variables_;
};

struct OnChipMemory {
  OnChipSpace shared;
  OnChipSpace constant;
};

}  // namespace gpusim::ptx
