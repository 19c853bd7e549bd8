// A cubin: the ELF file in which the assembler leaves a module's code and data.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpusim/kernel_info.hpp"
#include "isa/sass/listing.hpp"

namespace gpusim::sass {

struct CubinSection {
  std::string name;
  std::uint64_t size = 0;
  std::span<const std::uint8_t> bytes;  ///< Empty if it starts as zeros.
};

struct CubinSymbol {
  enum class Kind : std::uint8_t { Other, Variable, Function, Kernel };

  std::string name;
  Kind kind = Kind::Other;
  std::uint32_t section = 0;  ///< 0 if the module does not define it.
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

/// Eight bytes of a section that hold a symbol's address.
struct CubinRelocation {
  std::uint32_t section = 0;
  std::uint64_t offset = 0;
  std::uint32_t symbol = 0;
  std::uint64_t addend = 0;
};

struct CubinKernel {
  struct Parameter {
    std::uint32_t offset = 0;  ///< In constant bank 0.
    std::uint32_t bytes = 0;
  };

  std::uint32_t symbol = 0;  ///< Its index, by which nvdisasm disassembles it alone.
  capture::KernelResources resources;
  std::vector<Parameter> parameters;
  std::uint32_t stack_bytes = 0;  ///< Without what recursion adds.
  std::optional<Dim3> most_threads;
  std::optional<Dim3> required_threads;
  std::optional<Dim3> required_cluster;
};

/// Everything here throws InputError for a file that is not a whole cubin.
class Cubin {
 public:
  explicit Cubin(const std::filesystem::path& path);
  Cubin(const Cubin&) = delete;
  Cubin& operator=(const Cubin&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::string_view bytes() const {
    return {reinterpret_cast<const char*>(file_.data()), file_.size()};
  }
  /// 90 for sm_90.
  std::uint32_t architecture() const;
  /// Compiled for separate linking, so that its addresses are not all known yet.
  bool is_relocatable() const { return is_relocatable_; }
  const std::vector<CubinSection>& sections() const { return sections_; }
  const std::vector<CubinSymbol>& symbols() const { return symbols_; }
  const std::vector<CubinRelocation>& relocations() const { return relocations_; }

  /// Its index, or nothing.
  std::optional<std::uint32_t> find_section(std::string_view name) const;
  /// The section that a kernel sees as this constant bank: its own, or the module's.
  std::optional<std::uint32_t> constant_section(std::string_view kernel, unsigned bank) const;
  /// Also throws if there is no such kernel.
  CubinKernel kernel(const std::string& name) const;

 private:
  /// An entry of a section .nv.info.
  struct Attribute {
    std::uint8_t kind = 0;
    std::span<const std::uint8_t> data;
  };

  template <typename Value>
  Value read(std::span<const std::uint8_t> bytes, std::uint64_t offset) const;
  std::span<const std::uint8_t> part(std::span<const std::uint8_t> bytes, std::uint64_t offset,
                                     std::uint64_t size) const;
  std::string name_at(std::uint32_t section, std::uint64_t offset) const;
  void read_symbols(std::uint32_t section, std::uint32_t names);
  void read_relocations(std::uint32_t section, std::uint32_t target, bool have_addends);
  std::vector<Attribute> attributes(std::string_view section) const;
  void read_launch_attributes(const std::string& name, CubinKernel& kernel) const;
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::vector<std::uint8_t> file_;
  bool is_relocatable_ = false;
  std::vector<CubinSection> sections_;
  std::vector<CubinSymbol> symbols_;
  std::vector<CubinRelocation> relocations_;
};

}  // namespace gpusim::sass
