// What the driver does when it launches a kernel: it fills the constant banks with the addresses of
// the module's variables, and with the launch's shape and parameters.
#pragma once

#include <vector>

#include "emulate/grid/geometry.hpp"
#include "emulate/machine/cubin_variables.hpp"
#include "executor/warp.hpp"

namespace gpusim::ptx {

class Image {
 public:
  /// The bytes of each block's shared memory that are the system's.
  static constexpr Word kSystemSharedBytes = 1024;

  struct SharedRange {
    Address start = 0;
    Word size = 0;
  };

  /// Throws InputError.
  Image(CubinVariables& variables, const std::string& kernel, const capture::Listing& listing,
        std::span<const sass::Op> ops);

  void set_parameter(std::size_t place, std::span<const std::uint8_t> bytes);
  /// Brings the banks up to date with the launch's shape and with the `__constant__` variables.
  void launch(const Geometry& geometry, unsigned sm_count, Address workspace);

  const sass::ConstantBanks& banks() const { return views_; }
  /// A block's own, static and dynamic.
  Word shared_bytes(Word dynamic_bytes) const;
  /// What the code may touch. That includes the system's part only if the code asks where it is.
  SharedRange shared_range(Word dynamic_bytes) const;
  /// Each thread's, which it fills from the top down.
  std::uint32_t stack_bytes() const { return stack_bytes_; }
  /// Whether it reads a word of bank 0 that the driver would set, and that is left at zero.
  bool is_unset(const sass::Value& operand) const;
  bool uses_grid_workspace() const { return uses_grid_workspace_; }
  /// The name of the function at an address outside the kernel's code; empty if there is none.
  std::string_view function_at(Address address) const;

 private:
  Address address_of(std::uint32_t symbol);
  void load_bank(unsigned bank, std::uint32_t section, std::span<const sass::Op> ops);
  void set_size(std::uint32_t offset, const Dim3& size);
  void set_clusters(const Geometry& geometry);
  void set_word(std::uint32_t offset, unsigned bytes, Word value);

  CubinVariables& variables_;
  const sass::Cubin& cubin_ = variables_.cubin();
  const sass::CubinKernel kernel_;
  const capture::Listing& listing_;
  std::uint32_t stack_bytes_;
  bool uses_system_shared_ = false;
  bool uses_grid_workspace_ = false;
  std::array<std::vector<std::uint8_t>, std::tuple_size_v<sass::ConstantBanks>> banks_;
  sass::ConstantBanks views_;
};

}  // namespace gpusim::ptx
