#include "isa/sass/cubin.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/file.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::sass {
namespace {

// The kinds of attribute, which nvdisasm prints as EIATTR_MAX_THREADS and so on.
constexpr std::uint8_t kMostThreadsAttribute = 0x05;
constexpr std::uint8_t kParameterBankAttribute = 0x0a;
constexpr std::uint8_t kRequiredThreadsAttribute = 0x10;
constexpr std::uint8_t kStackAttribute = 0x12;
constexpr std::uint8_t kParameterAttribute = 0x17;
constexpr std::uint8_t kRegistersAttribute = 0x2f;
constexpr std::uint8_t kClusterAttribute = 0x3d;
constexpr std::uint8_t kLargeParameterAttribute = 0x45;  ///< Where they have over 4 KiB in all.

constexpr std::uint8_t kEntryFlag = 0x10;
// The relocations that write an address of 64 bits: plain, and generic.
constexpr std::uint32_t kAddressRelocation = 2;
constexpr std::uint32_t kGenericAddressRelocation = 4;

CubinSymbol::Kind kind_of(const Elf64_Sym& symbol) {
  constexpr unsigned kCudaObject = STT_LOPROC;
  const unsigned type = ELF64_ST_TYPE(symbol.st_info);
  if (type == STT_FUNC) {
    return (symbol.st_other & kEntryFlag) != 0 ? CubinSymbol::Kind::Kernel
                                               : CubinSymbol::Kind::Function;
  }
  return type == STT_OBJECT || type == kCudaObject ? CubinSymbol::Kind::Variable
                                                   : CubinSymbol::Kind::Other;
}

}  // namespace

Cubin::Cubin(const std::filesystem::path& path) : path_(path) {
  const File file = File::open(path);
  file_.resize(file.size());
  file_.resize(file.read_at(0, file_));
  const auto header = read<Elf64_Ehdr>(file_, 0);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_machine != EM_CUDA) {
    fail();
  }
  is_relocatable_ = header.e_type == ET_REL;
  std::vector<Elf64_Shdr> headers;
  for (unsigned index = 0; index < header.e_shnum; ++index) {
    const auto& each =
        headers.emplace_back(read<Elf64_Shdr>(file_, header.e_shoff + index * sizeof(Elf64_Shdr)));
    // Relocatable files give sections without contents types of their own.
    const bool is_stored = each.sh_type != SHT_NOBITS &&
                           (each.sh_type < SHT_LOPROC || (each.sh_flags & SHF_WRITE) == 0);
    sections_.push_back(
        {"", each.sh_size, part(file_, each.sh_offset, is_stored ? each.sh_size : 0)});
  }
  for (std::uint32_t index = 0; index < headers.size(); ++index) {
    sections_[index].name = name_at(header.e_shstrndx, headers[index].sh_name);
    if (headers[index].sh_type == SHT_SYMTAB) {
      read_symbols(index, headers[index].sh_link);
    }
  }
  for (std::uint32_t index = 0; index < headers.size(); ++index) {
    if (const Elf64_Shdr& each = headers[index];
        each.sh_type == SHT_REL || each.sh_type == SHT_RELA) {
      read_relocations(index, each.sh_info, each.sh_type == SHT_RELA);
    }
  }
}

/// Version 8 of the format has moved the number to the flags' second byte.
std::uint32_t Cubin::architecture() const {
  const auto header = read<Elf64_Ehdr>(file_, 0);
  return header.e_flags >> (header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xff;
}

std::span<const std::uint8_t> Cubin::part(std::span<const std::uint8_t> bytes, std::uint64_t offset,
                                          std::uint64_t size) const {
  if (size == 0) {
    return {};
  }
  if (offset > bytes.size() || size > bytes.size() - offset) {
    fail();
  }
  return bytes.subspan(offset, size);
}

template <typename Value>
Value Cubin::read(std::span<const std::uint8_t> bytes, std::uint64_t offset) const {
  Value value;
  std::memcpy(&value, part(bytes, offset, sizeof value).data(), sizeof value);
  return value;
}

std::string Cubin::name_at(std::uint32_t section, std::uint64_t offset) const {
  if (section >= sections_.size() || offset >= sections_[section].bytes.size()) {
    fail();
  }
  const std::span<const std::uint8_t> rest = sections_[section].bytes.subspan(offset);
  return {rest.begin(), std::ranges::find(rest, 0)};
}

void Cubin::read_symbols(std::uint32_t section, std::uint32_t names) {
  const std::span<const std::uint8_t> table = sections_[section].bytes;
  for (std::size_t offset = 0; offset < table.size(); offset += sizeof(Elf64_Sym)) {
    const auto symbol = read<Elf64_Sym>(table, offset);
    symbols_.push_back({name_at(names, symbol.st_name), kind_of(symbol),
                        symbol.st_shndx < sections_.size() ? symbol.st_shndx : 0U, symbol.st_value,
                        symbol.st_size});
  }
}

void Cubin::read_relocations(std::uint32_t section, std::uint32_t target, bool have_addends) {
  const std::span<const std::uint8_t> table = sections_[section].bytes;
  const std::size_t step = have_addends ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
  for (std::size_t offset = 0; offset < table.size(); offset += step) {
    const auto entry = read<Elf64_Rel>(table, offset);
    const auto symbol = static_cast<std::uint32_t>(ELF64_R_SYM(entry.r_info));
    const auto type = ELF64_R_TYPE(entry.r_info);
    if (target >= sections_.size() || symbol >= symbols_.size()) {
      fail();
    }
    if ((type == kAddressRelocation || type == kGenericAddressRelocation) &&
        !sections_[target].bytes.empty()) {
      const auto in_place = read<std::uint64_t>(sections_[target].bytes, entry.r_offset);
      const auto addend =
          have_addends ? read<std::uint64_t>(table, offset + sizeof entry) : in_place;
      relocations_.push_back({target, entry.r_offset, symbol, addend});
    }
  }
}

std::optional<std::uint32_t> Cubin::find_section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &CubinSection::name);
  return found == sections_.end() ? std::nullopt
                                  : std::optional<std::uint32_t>(found - sections_.begin());
}

std::optional<std::uint32_t> Cubin::constant_section(std::string_view kernel, unsigned bank) const {
  const auto own = find_section(fmt::format(".nv.constant{}.{}", bank, kernel));
  return own ? own : find_section(fmt::format(".nv.constant{}", bank));
}

/// Each has a format, a kind, and two bytes that are its value or the length of what follows.
std::vector<Cubin::Attribute> Cubin::attributes(std::string_view section) const {
  constexpr std::uint8_t kFollowedByData = 4;
  const std::optional<std::uint32_t> index = find_section(section);
  const std::span<const std::uint8_t> bytes =
      index ? sections_[*index].bytes : std::span<const std::uint8_t>();
  std::vector<Attribute> all;
  for (std::size_t offset = 0; offset < bytes.size();) {
    const std::size_t length =
        bytes[offset] == kFollowedByData ? read<std::uint16_t>(bytes, offset + 2) : 0;
    all.push_back({read<std::uint8_t>(bytes, offset + 1), part(bytes, offset + 4, length)});
    offset += 4 + length;
  }
  return all;
}

void Cubin::read_launch_attributes(const std::string& name, CubinKernel& kernel) const {
  std::uint32_t first_parameter = 0;
  for (const auto& [kind, data] : attributes(".nv.info." + name)) {
    if (kind == kMostThreadsAttribute || kind == kRequiredThreadsAttribute) {
      const auto sizes = read<std::array<std::uint32_t, 3>>(data, 0);
      (kind == kMostThreadsAttribute ? kernel.most_threads : kernel.required_threads) =
          Dim3{sizes[0], sizes[1], sizes[2]};
    } else if (kind == kClusterAttribute) {
      const auto sizes = read<std::array<std::uint32_t, 3>>(data, 0);
      kernel.required_cluster = Dim3{sizes[0], sizes[1], sizes[2]};
    } else if (kind == kParameterBankAttribute) {
      first_parameter = read<std::uint16_t>(data, 4);
    } else if (kind == kParameterAttribute || kind == kLargeParameterAttribute) {
      const std::size_t place = read<std::uint16_t>(data, 4);
      const auto bytes = kind == kParameterAttribute ? read<std::uint32_t>(data, 8) >> 18
                                                     : read<std::uint16_t>(data, 8);
      kernel.parameters.resize(std::max(kernel.parameters.size(), place + 1));
      kernel.parameters[place] = {read<std::uint16_t>(data, 6), bytes};
    }
  }
  for (CubinKernel::Parameter& parameter : kernel.parameters) {
    parameter.offset += first_parameter;
    if (parameter.offset + parameter.bytes > kConstantBankBytes) {
      fail();
    }
  }
}

CubinKernel Cubin::kernel(const std::string& name) const {
  const auto symbol = std::ranges::find_if(symbols_, [&](const CubinSymbol& each) {
    return each.kind >= CubinSymbol::Kind::Function && each.name == name;
  });
  if (symbol == symbols_.end()) {
    throw InputError(fmt::format("{} has no kernel {}", quote(path_.string()), quote(name)));
  }
  CubinKernel kernel{static_cast<std::uint32_t>(symbol - symbols_.begin())};
  if (const std::optional<std::uint32_t> shared = find_section(".nv.shared." + name)) {
    kernel.resources.shared_section_bytes = static_cast<std::uint32_t>(sections_[*shared].size);
  }
  for (const auto& [kind, data] : attributes(".nv.info")) {
    if ((kind == kRegistersAttribute || kind == kStackAttribute) &&
        read<std::uint32_t>(data, 0) == kernel.symbol) {
      (kind == kStackAttribute ? kernel.stack_bytes : kernel.resources.registers_per_thread) =
          read<std::uint32_t>(data, 4);
    }
  }
  read_launch_attributes(name, kernel);
  return kernel;
}

void Cubin::fail() const {
  throw InputError(fmt::format("{} is not a whole cubin", quote(path_.string())));
}

}  // namespace gpusim::sass
