#pragma once

#include <map>

#include "emulate/execute/variables.hpp"
#include "isa/sass/cubin.hpp"

namespace gpusim::ptx {

/// The variables of a cubin, as the driver loads them. Everything here throws InputError.
class CubinVariables final : public Variables {
 public:
  CubinVariables(const sass::Cubin& cubin, Memory& memory);

  const sass::Cubin& cubin() const { return cubin_; }
  Buffer* find(std::string_view symbol) override;
  /// The generic address of a variable, or that of a function. `symbol` is an index.
  Address address_of(std::uint32_t symbol);
  /// Copies the `__constant__` variables that have memory to their places in their bank.
  void fill_user_bank(std::span<std::uint8_t> bank) const;

 private:
  Buffer& load(std::uint32_t symbol);

  const sass::Cubin& cubin_;
  std::map<std::uint32_t, Buffer*> buffers_;  ///< By symbol.
};

}  // namespace gpusim::ptx
