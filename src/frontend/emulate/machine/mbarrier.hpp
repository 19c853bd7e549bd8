#pragma once

#include <string>

#include "isa/alu/types.hpp"
#include "isa/arguments.hpp"

namespace gpusim::ptx {

/// The eight bytes of an mbarrier in shared memory. They are laid out as a GPU's, since compiled
/// code takes the phase and the pending count from the state that an arrival returns.
class Mbarrier {
 public:
  static constexpr unsigned kBytes = 8;

  explicit Mbarrier(std::uint8_t* bytes) : bytes_(bytes) {}

  alu::Word state() const { return alu::load_word(bytes_, kBytes); }
  bool has_ended(std::uint32_t parity) const { return fields().parity != parity; }
  bool lacks_bytes() const { return fields().bytes != 0; }
  /// Such as "it lacks 4,096 bytes".
  std::string describe_lack() const;

  /// Does anything but wait. Throws Fault, for that lane.
  void apply(const MbarrierAction& action, unsigned lane);
  /// When a copy has landed.
  void complete(std::uint32_t bytes, unsigned lane) {
    apply({.bytes = -static_cast<std::int32_t>(bytes)}, lane);
  }

 private:
  struct Fields {
    std::uint32_t expected = 0;  ///< Arrivals in each phase.
    std::uint32_t pending = 0;
    std::int32_t bytes = 0;  ///< Negative if they came before they were expected.
    std::uint32_t parity = 0;
  };

  Fields fields() const;
  void store(const Fields& fields);

  std::uint8_t* bytes_;
};

}  // namespace gpusim::ptx
