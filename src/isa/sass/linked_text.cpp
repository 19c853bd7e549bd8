#include "isa/sass/linked_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace gpusim::sass {
namespace {

using Lines = std::vector<std::string_view>;

bool is_instruction_line(std::string_view line) {
  return line.starts_with("/*") && !line.starts_with("/* 0x");
}

/// The file's first lines, then the kernel's section, then the contents of the functions' sections.
Lines kernel_first(std::string_view text, const std::string& kernel, const Cubin& cubin) {
  Lines own;
  Lines functions;
  std::map<std::string, Lines*, std::less<>> destinations{{".text." + kernel, &own}};
  for (const std::uint32_t function : separate_functions(cubin)) {
    destinations.emplace(".text." + cubin.symbols()[function].name, &functions);
  }
  Lines* lines = &own;
  for (const std::string_view line : split(text, '\n')) {
    const std::string_view trimmed = trim(line);
    const bool starts_section = trimmed.starts_with(".section\t");
    if (starts_section) {
      const auto found = destinations.find(split(split_words(trimmed)[1], ',').front());
      lines = found == destinations.end() ? nullptr : found->second;
    }
    if (lines == &own || (lines != nullptr && !starts_section)) {
      lines->push_back(trimmed);
    }
  }
  own.insert(own.end(), functions.begin(), functions.end());
  return own;
}

class TextLinker {
 public:
  TextLinker(const Lines& lines, const Cubin& cubin, const SymbolAddresses& addresses)
      : cubin_(cubin), addresses_(addresses) {
    Address pc = 0;
    for (const std::string_view line : lines) {
      if (is_instruction_line(line)) {
        pc += kInstructionBytes;
      } else if (line.ends_with(':')) {
        labels_.emplace(line.substr(0, line.size() - 1), pc);
      }
    }
  }

  std::string patched(std::string instruction) {
    // As in "32@lo(table)" and "32@hi((kernel + .L_x_0@srel))".
    for (std::size_t start = 0; (start = instruction.find("32@")) != std::string::npos;) {
      const std::size_t open = instruction.find('(', start);
      const std::size_t end = instruction.find_first_not_of(')', instruction.find(')', start));
      const std::optional<Address> address =
          end == std::string::npos ? std::nullopt : value_of(instruction.substr(open, end - open));
      if (!address) {
        break;
      }
      const bool is_upper = instruction.compare(start, 5, "32@hi") == 0;
      instruction.replace(
          start, end - start,
          fmt::format("{:#x}", is_upper ? *address >> 32 : static_cast<std::uint32_t>(*address)));
    }
    // A call of a function that the driver provides, as in "`(vprintf)".
    const std::size_t start = instruction.find("`(");
    const std::size_t end = instruction.find(')', start);
    if (end != std::string::npos && instruction.find("CALL.ABS") != std::string::npos) {
      const std::string name = instruction.substr(start + 2, end - start - 2);
      if (const auto address = labels_.contains(name) ? std::nullopt : symbol_address(name)) {
        instruction.replace(start, end + 1 - start, fmt::format("{:#x}", *address));
      }
    }
    return instruction;
  }

 private:
  std::optional<Address> symbol_address(std::string_view name) {
    const std::vector<CubinSymbol>& symbols = cubin_.symbols();
    const auto found = std::ranges::find(symbols, name, &CubinSymbol::name);
    if (found == symbols.end()) {
      return std::nullopt;
    }
    return addresses_(static_cast<std::uint32_t>(found - symbols.begin()));
  }

  /// Of "(symbol)", "((symbol + 0x10))" or "((function + label@srel))", also inside "fun@fdesc".
  std::optional<Address> value_of(std::string expression) {
    expression = replace_all(expression, "fun@fdesc", "");
    std::erase_if(expression, [](char letter) { return letter == '(' || letter == ')'; });
    const std::vector<std::string_view> words = split_words(expression);
    if (words.size() == 3 && words[2].ends_with("@srel")) {
      const auto label = labels_.find(words[2].substr(0, words[2].find('@')));
      return label == labels_.end() ? std::nullopt : std::optional(label->second);
    }
    const std::optional<Address> base = words.empty() ? std::nullopt : symbol_address(words[0]);
    const std::optional<Address> offset = words.size() == 3 ? parse_hex(words[2]) : 0;
    return base && offset ? std::optional(*base + *offset) : std::nullopt;
  }

  const Cubin& cubin_;
  const SymbolAddresses& addresses_;
  std::map<std::string_view, Address, std::less<>> labels_;
};

}  // namespace

std::vector<std::uint32_t> separate_functions(const Cubin& cubin) {
  std::vector<std::uint32_t> functions;
  for (std::uint32_t index = 0; index < cubin.symbols().size(); ++index) {
    const CubinSymbol& symbol = cubin.symbols()[index];
    if (symbol.kind == CubinSymbol::Kind::Function &&
        cubin.sections()[symbol.section].name == ".text." + symbol.name) {
      functions.push_back(index);
    }
  }
  return functions;
}

std::string linked_text(const std::string& text, const std::string& kernel, const Cubin& cubin,
                        const SymbolAddresses& addresses) {
  const Lines lines = kernel_first(text, kernel, cubin);
  TextLinker linker(lines, cubin, addresses);
  std::string linked;
  Address pc = 0;
  for (const std::string_view line : lines) {
    if (is_instruction_line(line)) {
      const std::string_view rest = line.substr(std::min(line.find("*/"), line.size()));
      linked += fmt::format("/*{:04x}{}", pc, linker.patched(std::string(rest)));
      pc += kInstructionBytes;
    } else {
      linked += line;
    }
    linked += '\n';
  }
  return linked;
}

}  // namespace gpusim::sass
