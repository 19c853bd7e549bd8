#include "explain/cuda_syntax.hpp"

#include <algorithm>
#include <array>

#include "base/bits.hpp"
#include "base/suggest.hpp"
#include "base/text.hpp"

namespace gpusim::explain {
namespace {

constexpr unsigned kWidestAlignment = 16;
constexpr unsigned kLargestStructure = 1U << 20;

bool is_among(std::string_view word, std::string_view words) {
  const std::vector<std::string_view> list = split_words(words);
  return std::find(list.begin(), list.end(), word) != list.end();
}

bool is_qualifier(std::string_view word) {
  return is_among(word,
                  "__shared__ __constant__ __device__ __restrict__ const constexpr extern static "
                  "volatile struct");
}

bool is_integer_word(std::string_view word) {
  return is_among(word, "signed unsigned char short int long");
}

/// Takes words such as "unsigned long long", and gives the fixed-width name for them.
std::string take_integer_words(Tokens& tokens) {
  std::string sign;
  std::string bits = "32";
  while (is_integer_word(tokens.peek().text())) {
    const Span word = tokens.take();
    sign = word.text() == "unsigned" ? "u" : sign;
    bits = word.text() == "char" ? "8" : bits;
    bits = word.text() == "short" ? "16" : bits;
    bits = word.text() == "long" ? "64" : bits;
  }
  return sign + "int" + bits + "_t";
}

void skip_qualifiers(Tokens& tokens) {
  while (is_qualifier(tokens.peek().text())) {
    tokens.take();
  }
}

unsigned take_alignment(Tokens& tokens) {
  if (!tokens.take_if("__align__") && !tokens.take_if("alignas")) {
    return 1;
  }
  tokens.expect("(");
  if (!is_among(tokens.peek().text(), "1 2 4 8 16 32 64 128")) {
    tokens.expected("a power of two up to 128");
  }
  const auto alignment = static_cast<unsigned>(parse_unsigned(tokens.take().text()).value_or(1));
  tokens.expect(")");
  return alignment;
}

}  // namespace

Types::Types() {
  const std::array<std::string, 4> stems = {"char", "short", "int", "long"};
  for (unsigned order = 0; order < stems.size(); ++order) {
    const unsigned bytes = 1U << order;
    for (const std::string sign : {"", "u"}) {
      const std::string name = sign + "int" + std::to_string(8 * bytes) + "_t";
      types_[name] = {name, bytes, bytes, IntegerType{bytes, sign.empty()}};
      for (const unsigned count : {2, 3, 4}) {
        add_vector(sign + stems[order] + std::to_string(count), name, count);
      }
    }
  }
  types_["size_t"] = types_["uint64_t"];
  types_["uint"] = types_["uint32_t"];
  types_["bool"] = {"bool", 1, 1};
  types_["float"] = {"float", 4, 4};
  types_["double"] = {"double", 8, 8};
  for (const unsigned count : {2, 3, 4}) {
    add_vector("float" + std::to_string(count), "float", count);
    add_vector("double" + std::to_string(count), "double", count);
  }
  for (const std::string name : {"half", "__half", "nv_bfloat16", "__nv_bfloat16"}) {
    types_[name] = {name, 2, 2};
    add_vector(name + "2", name, 2);
  }
}

void Types::add_vector(const std::string& name, const std::string& element, unsigned count) {
  const unsigned each = types_.at(element).bytes;
  Type vector{name, count * each, count == 3 ? each : std::min(count * each, kWidestAlignment)};
  for (unsigned place = 0; place < count; ++place) {
    vector.members.push_back({std::string(1, "xyzw"[place]), element, place * each});
  }
  types_[name] = vector;
}

bool Types::starts(const Span& token) const {
  const std::string_view word = token.text();
  return is_qualifier(word) || is_integer_word(word) || types_.contains(word);
}

const Type& Types::take(Tokens& tokens) const {
  skip_qualifiers(tokens);
  const Span first = tokens.peek();
  const std::string name = is_integer_word(first.text()) ? take_integer_words(tokens)
                                                         : std::string(tokens.take_name().text());
  if (!types_.contains(name)) {
    std::vector<std::string> names = {"int", "unsigned", "char", "short", "long"};
    for (const auto& [known, type] : types_) {
      names.push_back(known);
    }
    first.fail("unknown type " + quote(name) + did_you_mean(name, names));
  }
  skip_qualifiers(tokens);
  return types_.at(name);
}

void Types::take_structure(Tokens& tokens) {
  tokens.expect("struct");
  Type structure{.alignment = take_alignment(tokens)};
  const Span name = tokens.take_name();
  if (starts(name)) {
    name.fail(quote(name.text()) + " is already a type");
  }
  structure.name = name.text();
  tokens.expect("{");
  do {
    const Type& type = take(tokens);
    do {
      const unsigned offset = round_up(structure.bytes, type.alignment);
      structure.members.push_back({std::string(tokens.take_name().text()), type.name, offset});
      structure.bytes = offset + type.bytes;
      structure.alignment = std::max(structure.alignment, type.alignment);
      if (structure.bytes > kLargestStructure) {
        name.fail("the structure is over 1 MiB");
      }
    } while (tokens.take_if(","));
    tokens.expect(";");
  } while (!tokens.take_if("}"));
  structure.bytes = round_up(structure.bytes, structure.alignment);
  types_[structure.name] = structure;
}

}  // namespace gpusim::explain
