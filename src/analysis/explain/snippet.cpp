#include "explain/snippet.hpp"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <exception>

#include "base/bits.hpp"
#include "base/suggest.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "isa/tensor_map.hpp"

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

std::string on_one_line(const Span& span) {
  return printable(fmt::format("{}", fmt::join(split_words(span.text()), " ")));
}

bool starts_structure(const Tokens& tokens) {
  return tokens.at("struct") && (tokens.at("{", 2) || tokens.at("(", 2));
}

/// threadIdx.x and the other names that need no declaration, with one thread's values.
std::vector<Variable> built_in_variables(const AccessQuestion& question, unsigned thread) {
  std::vector<Variable> list;
  const auto add_three = [&list](const std::string& name, const Dim3& value) {
    list.push_back({name + ".z", {value.z, expr::kUnsigned}});
    list.push_back({name + ".y", {value.y, expr::kUnsigned}});
    list.push_back({name + ".x", {value.x, expr::kUnsigned}});
  };
  const Dim3& block = question.block;
  add_three("threadIdx",
            {thread % block.x, thread / block.x % block.y, thread / block.x / block.y});
  add_three("blockIdx", question.block_index);
  add_three("blockDim", block);
  add_three("gridDim", grid_of(question));
  list.push_back({"warpSize", {kWarpSize, expr::kInt}});
  list.push_back({"tid", {thread, expr::kInt}});
  list.push_back({"lane", {thread % kWarpSize, expr::kInt}});
  list.push_back({"warp", {thread / kWarpSize, expr::kInt}});
  if (!question.lane_indices.empty()) {
    const auto entry = question.lane_indices.find(thread % kWarpSize);
    const std::uint64_t index = entry == question.lane_indices.end() ? 0 : entry->second;
    list.push_back({"i", {static_cast<std::int64_t>(index), expr::kSize}});
  }
  return list;
}

}  // namespace

/// One thread of the question's block, with the values of the variables declared so far.
class Snippet::Thread {
 public:
  Thread(const Snippet& snippet, unsigned number)
      : name_(fmt::format("lane {}", number % kWarpSize)) {
    if (warp_count(snippet.question_) > 1) {
      name_ += fmt::format(" of warp {}", number / kWarpSize);
    }
    for (const Variable& each : built_in_variables(snippet.question_, number)) {
      values_.push_back({each.value});
    }
    for (const Expression& initialiser : snippet.initialisers_) {
      try {
        values_.push_back({evaluate(initialiser)});
      } catch (const InputError&) {
        values_.push_back({{}, std::current_exception()});
      }
    }
  }

  /// "lane 3", or "lane 3 of warp 1".
  const std::string& name() const { return name_; }

  Integer evaluate(const Expression& expression) const {
    const auto lookup = [this](std::size_t place) {
      if (values_[place].fault) {
        std::rethrow_exception(values_[place].fault);
      }
      return values_[place].integer;
    };
    return expression.evaluate(lookup, name_);
  }

 private:
  /// A fault counts only if the value is used, which a condition may prevent.
  struct Value {
    Integer integer;
    std::exception_ptr fault;
  };

  std::string name_;
  std::vector<Value> values_;
};

Snippet::Matrix Snippet::last_matrix(const std::string& code,
                                     const std::vector<std::string>& definitions) {
  Snippet snippet;
  snippet.question_.definitions = definitions;
  Tokens tokens(code);
  snippet.take_declarations(tokens);
  if (!tokens.done() || snippet.arrays_.empty()) {
    tokens.expected("only declarations, which end with a tile such as half a[64][64]");
  }
  const Array& array = snippet.arrays_.back();
  if (array.dimensions.size() != 2 || array.dimensions[0].extent == 0) {
    array.declaration.fail("a tile has a number of rows and a number of columns");
  }
  return {on_one_line(array.declaration) + ";", array.element.bytes, array.dimensions[0].extent,
          array.dimensions[1].extent};
}

Snippet::Snippet(AccessQuestion question) : question_(std::move(question)) {
  check_question(question_);
  Tokens tokens(question_.code);
  take_declarations(tokens);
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

void Snippet::take_declarations(Tokens& tokens) {
  variables_ = built_in_variables(question_, 0);
  for (const std::string& definition : question_.definitions) {
    Tokens defining(definition);
    take_variable(defining, defining.take_name(), std::nullopt);
    defining.expect_end();
  }
  // Two names in a row are a declaration, if perhaps of a misspelt type.
  while (types_.starts(tokens.peek()) || tokens.at("auto") ||
         (tokens.at_name() && tokens.at_name(1))) {
    take_declaration(tokens);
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
  const std::int64_t extent = Thread(*this, 0).evaluate(size).meant();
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
  const auto low = static_cast<std::uint32_t>(address);
  return static_cast<Address>(address) - low + swizzled(low, question_.swizzle);
}

std::int64_t Snippet::row_bytes() const {
  return access_.subscripts.size() > 1
             ? capped(access_.array->dimensions.back().extent, access_.element_bytes, 0)
             : 0;
}

WarpAccess Snippet::run(unsigned warp) const {
  WarpAccess result{space_named(question_.space), kind_named(question_.kind), access_.bytes};
  const std::uint64_t threads = question_.block.volume() - std::uint64_t{warp} * kWarpSize;
  const std::uint64_t present = low_bits(static_cast<unsigned>(threads));
  for (const unsigned lane : SetBits(present & kAllLanes)) {
    if (!question_.lane_indices.empty() && !question_.lane_indices.contains(lane)) {
      continue;
    }
    const Thread thread(*this, warp * kWarpSize + lane);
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

AccessCost Snippet::block_cost(const Hardware& hardware) const {
  AccessCost total;
  for (unsigned warp = 0; warp < warp_count(question_); ++warp) {
    total += run(warp).cost(hardware);
  }
  return total;
}

std::vector<std::string> Snippet::lines_of_code() const {
  if (!access_.array) {
    return {"array[" + on_one_line(access_.span) + "]"};
  }
  return {on_one_line(access_.array->declaration) + ";", on_one_line(access_.span)};
}

}  // namespace gpusim::explain
