#include "explain/types.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace gpusim::explain {
namespace {

constexpr unsigned kWidestAlignment = 16;

bool is_attribute(std::string_view word) {
  return contains_word(
      "__align__ alignas __attribute__ __builtin_align__ __launch_bounds__ __cluster_dims__ "
      "__maxnreg__",
      word);
}

bool is_qualifier(std::string_view word) {
  return is_attribute(word) ||
         contains_word(
             "__shared__ __constant__ __device__ __managed__ __global__ __host__ __grid_constant__ "
             "__restrict__ __restrict const constexpr extern static volatile register struct "
             "typename inline __inline__ __forceinline__ __noinline__",
             word);
}

bool is_integer_word(std::string_view word) {
  return contains_word("signed unsigned char short int long", word);
}

void take_qualifiers(Tokens& tokens, TypeUse& use) {
  while (is_qualifier(tokens.peek().text())) {
    const std::string_view word = tokens.take().text();
    if (word == "__shared__" || word == "__constant__") {
      use.space = word == "__shared__" ? "shared" : "constant";
    } else if ((word == "__device__" || word == "__managed__") && use.space.empty()) {
      use.space = "global";
    } else if (is_attribute(word) && tokens.at("(")) {
      skip_brackets(tokens);
    } else if (word == "extern") {
      tokens.take_if("\"C\"");
    }
    use.is_kernel = use.is_kernel || word == "__global__";
  }
}

/// Takes words such as "unsigned long long", and gives the fixed-width name for them.
std::string take_integer_words(Tokens& tokens, TypeUse& use) {
  std::string sign;
  std::string bits = "32";
  while (is_integer_word(tokens.peek().text())) {
    const Span word = tokens.take();
    sign = word.text() == "unsigned" ? "u" : sign;
    bits = word.text() == "char" ? "8" : bits;
    bits = word.text() == "short" ? "16" : bits;
    bits = word.text() == "long" ? "64" : bits;
    take_qualifiers(tokens, use);
  }
  return sign + "int" + bits + "_t";
}

}  // namespace

bool has_token(std::string_view code, std::string_view token) {
  Tokens tokens(code);
  while (!tokens.done() && !tokens.at(token)) {
    tokens.take();
  }
  return !tokens.done();
}

void skip_qualifiers(Tokens& tokens) {
  TypeUse ignored;
  take_qualifiers(tokens, ignored);
}

void skip_brackets(Tokens& tokens) {
  int depth = 0;
  do {
    const std::string_view token = tokens.take().text();
    depth += (contains_word("( [ {", token) ? 1 : 0) - (contains_word(") ] }", token) ? 1 : 0);
  } while (depth > 0 && !tokens.done());
}

bool skip_template_arguments(Tokens& tokens) {
  constexpr unsigned kMostTokens = 256;
  Tokens ahead = tokens;
  int depth = 0;
  for (unsigned count = 0; tokens.at("<") && count < kMostTokens; ++count) {
    const std::string_view token = ahead.take().text();
    if (token.empty() || contains_word("; { } && || ?", token)) {
      return false;
    }
    depth += token == "<" ? 1 : 0;
    depth -= token == ">" || token == ">>" ? static_cast<int>(token.size()) : 0;
    if (depth <= 0) {
      tokens = ahead;
      return true;
    }
  }
  return false;
}

Span without_parentheses(const Span& code) {
  const std::string_view text = code.text();
  const std::size_t begin = std::min(text.find_first_not_of("( "), text.size());
  const std::string_view inner = text.substr(begin, text.find_last_not_of(") ") + 1 - begin);
  return std::all_of(inner.begin(), inner.end(), is_word_character)
             ? Span{code.code, code.begin + begin, code.begin + begin + inner.size()}
             : code;
}

Span take_qualified_name(Tokens& tokens) {
  tokens.take_if("::");
  Span name = tokens.take_name();
  while (tokens.take_if("::")) {
    name = tokens.take_name();
  }
  return name;
}

Types::Types() {
  const std::array<std::string, 5> stems = {"char", "short", "int", "long", "longlong"};
  for (unsigned order = 0; order < stems.size(); ++order) {
    const unsigned bytes = std::min(1U << order, 8U);
    for (const std::string sign : {"", "u"}) {
      const std::string name = sign + "int" + std::to_string(8 * bytes) + "_t";
      types_[name] = {name, bytes, bytes, IntegerType{bytes, sign.empty()}};
      for (const unsigned count : {2, 3, 4}) {
        add_vector(sign + stems[order] + std::to_string(count), name, count);
      }
    }
  }
  types_["bool"] = {"bool", 1, 1, IntegerType{1, false}};
  types_["void*"] = {"void*", 8, 8};
  types_["float"] = {"float", 4, 4};
  types_["double"] = {"double", 8, 8};
  for (const std::string name : {"void", "auto", "__nv_fp8_e4m3", "__nv_fp8_e5m2"}) {
    types_[name] = {name, 1, 1};
  }
  for (const unsigned count : {2, 3, 4}) {
    add_vector("float" + std::to_string(count), "float", count);
    add_vector("double" + std::to_string(count), "double", count);
  }
  for (const std::string name : {"half", "__half", "nv_bfloat16", "__nv_bfloat16"}) {
    types_[name] = {name, 2, 2};
    add_vector(name + "2", name, 2);
  }
  for (const std::string_view pair :
       split("size_t uint64_t, uintptr_t uint64_t, ulong uint64_t, ptrdiff_t int64_t, intptr_t "
             "int64_t, uint uint32_t, ushort uint16_t, uchar uint8_t, cuComplex float2, "
             "cuFloatComplex float2, cuDoubleComplex double2",
             ',')) {
    const std::vector<std::string_view> names = split_words(pair);
    types_[std::string(names[0])] = types_.at(std::string(names[1]));
  }
}

void Types::add_vector(const std::string& name, const std::string& element, unsigned count) {
  const Type& each = types_.at(element);
  const unsigned bytes = count * each.bytes;
  Type vector{name, bytes, count == 3 ? each.bytes : std::min(bytes, kWidestAlignment)};
  for (unsigned place = 0; place < count; ++place) {
    vector.members.push_back({std::string(1, "xyzw"[place]), &each, place * each.bytes});
  }
  types_[name] = vector;
}

bool Types::starts(Tokens tokens) const {
  while (tokens.at_name() && tokens.at("::", 1)) {
    tokens.take();
    tokens.take();
  }
  const std::string_view word = tokens.peek().text();
  return is_qualifier(word) || is_integer_word(word) || types_.contains(word);
}

TypeUse Types::take(Tokens& tokens) const {
  TypeUse use;
  take_qualifiers(tokens, use);
  if (is_integer_word(tokens.peek().text())) {
    use.type = &types_.at(take_integer_words(tokens, use));
    return use;
  }
  const Span first = tokens.peek();
  auto found = types_.find(take_qualified_name(tokens).text());
  while (found == types_.end() && skip_template_arguments(tokens) && tokens.at("::")) {
    take_qualified_name(tokens);
  }
  if (found == types_.end()) {
    use.unknown = Unknown{tokens.since(first), "", Unknown::Kind::Type};
    found = types_.find("void");
  }
  use.type = &found->second;
  take_qualifiers(tokens, use);
  return use;
}

void Types::add(const Span& name, Type type) {
  const auto known = types_.find(name.text());
  if (known == types_.end() ? starts(Tokens(name.text())) : known->second.name != type.name) {
    name.fail(quote(name.text()) + " is already a type");
  }
  types_.emplace(name.text(), std::move(type));
}

std::vector<std::string> Types::names() const {
  std::vector<std::string> names = {"int", "unsigned", "char", "short", "long"};
  for (const auto& [name, type] : types_) {
    names.push_back(name);
  }
  return names;
}

}  // namespace gpusim::explain
