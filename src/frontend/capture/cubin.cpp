#include "capture/cubin.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <cstring>
#include <optional>
#include <string_view>
#include <vector>

#include "base/file.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::capture {
namespace {

/// An entry of the section .nv.info.
struct Attribute {
  static constexpr std::uint8_t kFollowedByData = 4;
  static constexpr std::uint8_t kRegisterCount = 0x2f;

  std::uint8_t format = 0;
  std::uint8_t kind = 0;
  std::uint16_t data_bytes = 0;
};

class Elf {
 public:
  explicit Elf(const std::filesystem::path& path) : file_(File::open(path)) {
    const auto header = read<Elf64_Ehdr>(0);
    if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
      fail();
    }
    for (unsigned index = 0; index < header.e_shnum; ++index) {
      sections_.push_back(read<Elf64_Shdr>(header.e_shoff + index * sizeof(Elf64_Shdr)));
    }
    section_names_ = strings(header.e_shstrndx);
  }

  template <typename Value>
  Value read(std::uint64_t offset) const {
    Value value;
    if (file_.read_at(offset, {reinterpret_cast<std::uint8_t*>(&value), sizeof value}) !=
        sizeof value) {
      fail();
    }
    return value;
  }

  std::string strings(std::size_t section) const {
    if (section >= sections_.size() || sections_[section].sh_size > file_.size()) {
      fail();
    }
    std::string text(sections_[section].sh_size, '\0');
    file_.read_at(sections_[section].sh_offset,
                  {reinterpret_cast<std::uint8_t*>(text.data()), text.size()});
    return text;
  }

  /// Returns an empty section if there is none of that name.
  Elf64_Shdr section(const std::string& name) const {
    for (const Elf64_Shdr& section : sections_) {
      if (section.sh_name < section_names_.size() && name == &section_names_[section.sh_name]) {
        return section;
      }
    }
    return {};
  }

 private:
  [[noreturn]] void fail() const {
    throw InputError(fmt::format("{} is not a whole cubin", quote(file_.name())));
  }

  File file_;
  std::vector<Elf64_Shdr> sections_;
  std::string section_names_;
};

std::optional<std::uint32_t> find_symbol(const Elf& elf, const std::string& name) {
  const Elf64_Shdr table = elf.section(".symtab");
  const std::string names = elf.strings(table.sh_link);
  for (std::uint32_t index = 0; index < table.sh_size / sizeof(Elf64_Sym); ++index) {
    const auto symbol = elf.read<Elf64_Sym>(table.sh_offset + index * sizeof(Elf64_Sym));
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_name < names.size() &&
        name == &names[symbol.st_name]) {
      return index;
    }
  }
  return std::nullopt;
}

std::uint32_t register_count(const Elf& elf, std::uint32_t symbol) {
  const Elf64_Shdr info = elf.section(".nv.info");
  for (std::uint64_t offset = info.sh_offset; offset < info.sh_offset + info.sh_size;) {
    const auto attribute = elf.read<Attribute>(offset);
    offset += sizeof attribute;
    if (attribute.format != Attribute::kFollowedByData) {
      continue;
    }
    if (attribute.kind == Attribute::kRegisterCount && elf.read<std::uint32_t>(offset) == symbol) {
      return elf.read<std::uint32_t>(offset + sizeof symbol);
    }
    offset += attribute.data_bytes;
  }
  return 0;
}

}  // namespace

CubinKernel find_in_cubin(const std::filesystem::path& cubin, const std::string& name) {
  const Elf elf(cubin);
  const std::optional<std::uint32_t> symbol = find_symbol(elf, name);
  if (!symbol) {
    throw InputError(fmt::format("{} has no kernel {}", quote(cubin.string()), quote(name)));
  }
  const auto shared_bytes = static_cast<std::uint32_t>(elf.section(".nv.shared." + name).sh_size);
  return {*symbol, {register_count(elf, *symbol), shared_bytes}};
}

}  // namespace gpusim::capture
