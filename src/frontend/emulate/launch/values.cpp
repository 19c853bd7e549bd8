#include "emulate/launch/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/suggest.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::ptx {
namespace {

/// Each of PTX's types, and what C++ and CUDA call it.
constexpr auto kTypeNames = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"s8", "char,signed char,int8_t,int8,i8"},
    {"u8", "uchar,unsigned char,uint8_t,uint8,bool,byte"},
    {"s16", "short,short int,signed short,int16_t,int16,i16"},
    {"u16", "ushort,unsigned short,unsigned short int,uint16_t,uint16"},
    {"s32", "int,signed,signed int,int32_t,int32,i32"},
    {"u32", "uint,unsigned,unsigned int,uint32_t,uint32"},
    {"s64", "long,long int,long long,long long int,longlong,int64_t,int64,i64,ptrdiff_t"},
    {"u64",
     "ulong,unsigned long,unsigned long int,unsigned long long,unsigned long long int,"
     "ulonglong,uint64_t,uint64,size_t"},
    {"f16", "half,__half,float16"},
    {"bf16", "bfloat16,__nv_bfloat16,nv_bfloat16"},
    {"f32", "float,float32"},
    {"f64", "double,float64"},
});

std::optional<Type> scalar_named(std::string_view name) {
  for (const auto& [type, list] : kTypeNames) {
    const std::vector<std::string_view> names = split(list, ',');
    if (name == type || std::ranges::find(names, name) != names.end()) {
      return parse_type(type);
    }
  }
  return std::nullopt;
}

std::optional<double> parse_real(std::string_view text) {
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  const std::string_view suffix(end, text.end());
  const bool whole = suffix.empty() || suffix == "f" || suffix == "F";
  return error == std::errc() && whole ? std::optional(value) : std::nullopt;
}

/// As 64 bits, whether it is signed or not.
std::optional<Word> parse_integer_value(std::string_view text) {
  if (text == "true" || text == "false") {
    return text == "true" ? 1 : 0;
  }
  const std::string_view digits = text.substr(0, text.find_last_not_of("uUlL") + 1);
  if (const std::optional<std::int64_t> value = parse_signed(digits)) {
    return static_cast<Word>(*value);
  }
  if (const std::optional<Word> value = parse_unsigned(digits)) {
    return value;
  }
  const std::optional<double> real = parse_real(text);  // Such as 1e6.
  const bool exact = real && std::trunc(*real) == *real && std::abs(*real) <= 0x1p53;
  return exact ? std::optional(static_cast<Word>(static_cast<std::int64_t>(*real))) : std::nullopt;
}

}  // namespace

std::optional<ElementType> parse_element_type(std::string_view name) {
  std::vector<std::string> words;
  for (std::string_view word : split_words(name)) {
    word.remove_prefix(word.starts_with("std::") ? 5 : 0);
    if (word != "const" && word != "volatile") {
      words.emplace_back(word);
    }
  }
  const std::string plain = join(words, " ");
  if (const std::optional<Type> scalar = scalar_named(plain)) {
    return ElementType{*scalar};
  }
  const unsigned channels = plain.empty() ? 0 : plain.back() - '0';
  const std::optional<Type> scalar = scalar_named(plain.substr(0, plain.size() - 1));
  return scalar && channels >= 1 && channels <= 4 ? std::optional(ElementType{*scalar, channels})
                                                  : std::nullopt;
}

ElementType element_type(std::string_view name) {
  if (const std::optional<ElementType> type = parse_element_type(name)) {
    return *type;
  }
  std::vector<std::string> known;
  for (const auto& row : kTypeNames) {
    const std::vector<std::string_view> names = split(row.second, ',');
    known.insert(known.end(), names.begin(), names.end());
  }
  throw InputError(
      fmt::format("{} is no scalar or vector type{}", quote(name), did_you_mean(name, known)));
}

Word parse_number(std::string_view text, Type type) {
  text = trim(text);
  if (type.is_float()) {
    const std::optional<double> value = parse_real(text);
    const Word word = to_float(type, value.value_or(0));
    if (!value || (std::isinf(to_double(type, word)) && !std::isinf(*value))) {
      throw InputError(
          fmt::format("{} is not a number that fits a {}-bit float", quote(text), type.bits));
    }
    return word;
  }
  const std::optional<Word> value = parse_integer_value(text);
  const bool negative = text.starts_with('-') && value != 0;
  const bool as_signed = type.kind == Type::Kind::Bits ? negative : type.is_signed();
  const Type range{as_signed ? Type::Kind::Signed : Type::Kind::Unsigned, type.bits};
  if (!value || range.extend(*value) != *value || negative != ((*value & range.sign()) != 0)) {
    throw InputError(fmt::format("{} is not a whole number that fits {} {} bits", quote(text),
                                 type.bits, as_signed ? "signed" : "unsigned"));
  }
  return *value;
}

std::vector<std::string_view> split_list(std::string_view text) {
  std::vector<std::string_view> items;
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t place = 0; place < text.size(); ++place) {
    depth += std::string_view("([{<").find(text[place]) != std::string_view::npos ? 1 : 0;
    depth -= std::string_view(")]}>").find(text[place]) != std::string_view::npos ? 1 : 0;
    if (depth == 0 && text[place] == ',') {
      items.push_back(trim(text.substr(start, place - start)));
      start = place + 1;
    }
  }
  if (!trim(text).empty()) {
    items.push_back(trim(text.substr(start)));
  }
  return items;
}

std::string format_number(Type type, Word word) {
  if (!type.is_float()) {
    const Word value = type.extend(word);
    return type.is_signed() ? std::to_string(static_cast<std::int64_t>(value))
                            : std::to_string(value);
  }
  const double value = to_double(type, word);
  return type.bits == 64 ? fmt::format("{}", value) : fmt::format("{}", static_cast<float>(value));
}

}  // namespace gpusim::ptx
