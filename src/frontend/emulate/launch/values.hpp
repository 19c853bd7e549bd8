// Values as the command line writes them: "3.5", "float[1024]=random(0,1)". Everything here throws
// InputError.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/ptx/tokens.hpp"

namespace gpusim::ptx {

using Bytes = std::vector<std::uint8_t>;

/// A scalar type, or one of CUDA's vectors of it.
struct ElementType {
  Type scalar;
  unsigned channels = 1;
};

/// Reads "unsigned int", "uint8_t", "f32" or "float4".
std::optional<ElementType> parse_element_type(std::string_view name);
/// The same, for a name that must be one.
ElementType element_type(std::string_view name);

/// An integer type of plain bits takes both signed and unsigned values.
Word parse_number(std::string_view text, Type type);

/// Cuts a list at the commas that are outside all brackets.
std::vector<std::string_view> split_list(std::string_view text);

struct ArraySpec {
  ElementType element;
  Word width = 0;
  Word height = 0;  ///< 0 if only one size was given.
  std::string fill;
  Bytes listed;  ///< The values, if a list or a file gave them.

  Word bytes() const {
    return width * std::max<Word>(height, 1) * element.channels * element.scalar.bytes();
  }
};

/// Reads "TYPE[COUNT]" or "TYPE[WIDTH,HEIGHT]", with any "=FILL".
ArraySpec parse_array(std::string_view text);
/// `bytes` must be zeroed.
void fill_array(const ArraySpec& array, std::uint64_t seed, std::uint8_t* bytes);

/// The files that an argument, or the fields of one, name after "=file:".
std::vector<std::filesystem::path> files_named_in(std::string_view text);
/// Whether a file of values holds numbers in text, and not raw bytes.
bool holds_text(const std::filesystem::path& path);
std::string format_number(Type type, Word word);

}  // namespace gpusim::ptx
