#include "explain/snippet.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/bits.hpp"
#include "base/suggest.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::explain {
namespace {

constexpr std::size_t kMostVariables = 200;
constexpr unsigned kMatrixRowBytes = 16;
constexpr unsigned kWidestAccess = 16;
/// Dividing a wrapped value hides its sign, but leaves it far larger than this.
constexpr std::int64_t kLargestAfterWrapping = 1 << 20;
constexpr std::int64_t kAddressLimit = std::int64_t{1} << 56;

/// `first * second + third`, or the limit on addresses if that is less. None is negative.
std::int64_t capped(std::int64_t first, std::int64_t second, std::int64_t third) {
  const bool fits = third < kAddressLimit && first <= (kAddressLimit - third) / second;
  return fits ? first * second + third : kAddressLimit;
}

bool starts_structure(const Tokens& tokens) {
  return tokens.at("struct") && (tokens.at("{", 2) || tokens.at("(", 2));
}

}  // namespace

Snippet::Snippet(AccessQuestion question) : question_(std::move(question)) {
  check_question(question_);
  variables_ = built_in_variables(question_);
  for (const std::string& definition : question_.definitions) {
    Tokens tokens(definition);
    take_variable(tokens, tokens.take_name(), std::nullopt);
    tokens.expect_end();
  }

  Tokens tokens(question_.code);
  // Two names in a row are a declaration, if perhaps of a misspelt type.
  while (types_.starts(tokens.peek()) || tokens.at("auto") ||
         (tokens.at_name() && tokens.at_name(1))) {
    take_declaration(tokens);
  }
  if (tokens.take_if("if")) {
    tokens.expect("(");
    conditions_.push_back(take_expression(tokens, variables_, types_));
    tokens.expect(")");
  }
  take_access(tokens);
  tokens.take_if(";");
  tokens.expect_end();
  choose_width();

  if (question_.condition) {
    Tokens condition(*question_.condition);
    conditions_.insert(conditions_.begin(), take_expression(condition, variables_, types_));
    condition.expect_end();
  }
}

void Snippet::take_declaration(Tokens& tokens) {
  const Span first = tokens.peek();
  if (starts_structure(tokens)) {
    types_.take_structure(tokens);
  } else if (tokens.take_if("auto")) {
    take_variable(tokens, tokens.take_name(), std::nullopt);
  } else {
    const Type& type = types_.take(tokens);
    do {
      Array array{.element = type};
      if (tokens.take_if("*")) {
        array.dimensions.emplace_back();
        tokens.take_if("__restrict__");
      }
      array.name = tokens.take_name();
      while (tokens.take_if("[")) {
        array.dimensions.push_back(take_dimension(tokens, array.dimensions.empty()));
      }
      array.declaration = tokens.since(first);
      if (!array.dimensions.empty()) {
        arrays_.push_back(std::move(array));
      } else if (type.integer) {
        take_variable(tokens, array.name, type.integer);
      } else {
        array.declaration.fail("only arrays and integers can be declared");
      }
    } while (tokens.take_if(","));
  }
  if (!tokens.done()) {
    tokens.expect(";");
  }
  while (tokens.take_if(";")) {
  }
}

void Snippet::take_variable(Tokens& tokens, const Span& name, std::optional<IntegerType> type) {
  if (initialisers_.size() == kMostVariables) {
    name.fail(fmt::format("there are over {} variables", kMostVariables));
  }
  tokens.expect("=");
  initialisers_.push_back(take_expression(tokens, variables_, types_));
  variables_.push_back({std::string(name.text()), {0, type.value_or(initialisers_.back().type)}});
}

Snippet::Dimension Snippet::take_dimension(Tokens& tokens, bool may_be_empty) {
  if (may_be_empty && tokens.take_if("]")) {
    return {};
  }
  Expression size = take_expression(tokens, variables_, types_);
  tokens.expect("]");
  const std::int64_t extent = Thread(question_, 0, initialisers_).evaluate(size).meant();
  if (extent <= 0) {
    size.span.fail(fmt::format("an array cannot have {} elements", extent));
  }
  return {std::move(size), extent};
}

void Snippet::take_access(Tokens& tokens) {
  const Span first = tokens.peek();
  if (tokens.done()) {
    tokens.expected("an index, or an access such as tile[threadIdx.x][5]");
  }
  if (!tokens.at_name() || !tokens.at("[", 1)) {
    access_.subscripts.push_back(take_expression(tokens, variables_, types_));
    access_.span = tokens.since(first);
    if (!arrays_.empty()) {
      access_.span.fail(fmt::format("name the array, as in {}[...]", arrays_.back().name.text()));
    }
    return;
  }
  std::vector<std::string> names;
  for (const Array& array : arrays_) {
    access_.array = array.name.text() == first.text() ? array : access_.array;
    names.emplace_back(array.name.text());
  }
  if (!access_.array) {
    first.fail("unknown array " + quote(first.text()) +
               (names.empty()
                    ? fmt::format("; declare it first, as in 'float {}[32][32];'", first.text())
                    : did_you_mean(first.text(), names)));
  }
  tokens.take();
  while (tokens.take_if("[")) {
    access_.subscripts.push_back(take_expression(tokens, variables_, types_));
    tokens.expect("]");
  }
  if (access_.subscripts.size() != access_.array->dimensions.size()) {
    tokens.since(first).fail(fmt::format("{} needs {}", quote(first.text()),
                                         count_of(access_.array->dimensions.size(), "subscript")));
  }
  while (tokens.take_if(".")) {
    take_member(tokens);
  }
  access_.span = tokens.since(first);
}

void Snippet::take_member(Tokens& tokens) {
  const Span name = tokens.take_name();
  const Type& type = access_.member ? types_[access_.member->type] : access_.array->element;
  std::vector<std::string> names;
  for (Member member : type.members) {
    if (member.name == name.text()) {
      member.offset += access_.member ? access_.member->offset : 0;
      access_.member = member;
      return;
    }
    names.push_back(member.name);
  }
  name.fail(quote(type.name) + " has no member " + quote(name.text()) +
            did_you_mean(name.text(), names));
}

void Snippet::choose_width() {
  const bool is_matrix = kind_named(question_.kind) == BankAccess::Matrix;
  const std::optional<unsigned> asked = is_matrix ? kMatrixRowBytes : question_.bytes;
  if (asked && (!std::has_single_bit(*asked) || *asked > kWidestAccess)) {
    throw InputError(fmt::format("a lane accesses 1, 2, 4, 8 or 16 bytes, not '{}'", *asked));
  }
  if (question_.bytes && question_.bytes != asked) {
    throw InputError(fmt::format("a row of ldmatrix is 16 bytes, not '{}'", *question_.bytes));
  }
  if (!access_.array) {
    access_.bytes = access_.element_bytes = asked.value_or(kWordBytes);
    return;
  }
  const Type& type = access_.member ? types_[access_.member->type] : access_.array->element;
  if (!asked && (type.bytes > type.alignment || type.bytes > kWidestAccess)) {
    access_.span.fail(fmt::format(
        "{} has {} bytes aligned to {}, and takes several instructions; name one member, as in .{}",
        quote(type.name), type.bytes, type.alignment, type.members.front().name));
  }
  access_.element_bytes = access_.array->element.bytes;
  access_.bytes = asked.value_or(type.bytes);
}

Address Snippet::address_of(const Thread& thread) const {
  std::int64_t element = 0;
  for (std::size_t place = 0; place < access_.subscripts.size(); ++place) {
    const Expression& subscript = access_.subscripts[place];
    const Integer value = thread.evaluate(subscript);
    const std::int64_t index = value.meant();
    const std::int64_t extent = access_.array ? access_.array->dimensions[place].extent : 0;
    if (index < 0) {
      subscript.span.fail(fmt::format("{} has a negative index, {}", thread.name(), index));
    }
    if (value.wrapped && index > kLargestAfterWrapping) {
      subscript.span.fail(fmt::format("{} has index {}, from a negative value that is unsigned",
                                      thread.name(), index));
    }
    if (extent != 0 && index >= extent) {
      subscript.span.fail(
          fmt::format("{} has index {}, but the last is {}", thread.name(), index, extent - 1));
    }
    element = capped(element, std::max<std::int64_t>(1, extent), index);
  }
  const Address start = Address{question_.offset} + (access_.member ? access_.member->offset : 0);
  const std::int64_t address =
      capped(element, access_.element_bytes, static_cast<std::int64_t>(start));
  // Local memory is interleaved by lane, which multiplies its addresses.
  if (address >= kAddressLimit / kWarpSize) {
    access_.span.fail(thread.name() + " has an address beyond any GPU's memory");
  }
  if (address % access_.bytes != 0) {
    access_.span.fail(fmt::format("{} is misaligned: its address, {}, is no multiple of {} bytes",
                                  thread.name(), address, access_.bytes));
  }
  return static_cast<Address>(address);
}

WarpAccess Snippet::run(unsigned warp) const {
  WarpAccess result{space_named(question_.space), kind_named(question_.kind), access_.bytes};
  const std::uint64_t threads = question_.block.volume() - std::uint64_t{warp} * kWarpSize;
  const std::uint64_t present = low_bits(static_cast<unsigned>(threads));
  for (const unsigned lane : SetBits(present & kAllLanes)) {
    if (!question_.lane_indices.empty() && !question_.lane_indices.contains(lane)) {
      continue;
    }
    const Thread thread(question_, warp * kWarpSize + lane, initialisers_);
    const auto holds = [&thread](const Expression& each) {
      return thread.evaluate(each).value != 0;
    };
    if (std::all_of(conditions_.begin(), conditions_.end(), holds)) {
      result.mask |= LaneMask{1} << lane;
      result.addresses[lane] = address_of(thread);
    }
  }
  return result;
}

}  // namespace gpusim::explain
