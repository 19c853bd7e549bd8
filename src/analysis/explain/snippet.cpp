#include "explain/snippet.hpp"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/bits.hpp"
#include "base/text.hpp"
#include "explain/preprocessor.hpp"
#include "gpusim/error.hpp"
#include "isa/tensor_map.hpp"

namespace gpusim::explain {
namespace {

constexpr unsigned kMatrixRowBytes = 16;
constexpr unsigned kWidestAccess = 16;
/// Dividing a wrapped value hides its sign, but leaves it far larger than this.
constexpr std::int64_t kLargestAfterWrapping = 1 << 20;

/// Holds any sum of an address's terms.
__extension__ using WideAddress = __int128;

std::string on_one_line(const Span& span) {
  return printable(fmt::format("{}", fmt::join(split_words(span.text()), " ")));
}

/// Keeps those that pass, unless none does.
template <typename Test>
bool narrow(std::vector<unsigned>& numbers, Test passes) {
  if (std::none_of(numbers.begin(), numbers.end(), passes)) {
    return false;
  }
  std::erase_if(numbers, [&](unsigned number) { return !passes(number); });
  return true;
}

}  // namespace

Snippet::Matrix Snippet::last_matrix(const std::string& code,
                                     const std::vector<std::string>& definitions) {
  const Snippet snippet({.code = code, .definitions = definitions});
  const ParsedCode& parsed = snippet.code_;
  if (parsed.arrays.empty() || parsed.bare_index || !parsed.accesses.empty()) {
    throw InputError("expected only declarations, which end with a tile such as half a[64][64]");
  }
  const Array& array = parsed.arrays.back();
  if (array.unknown) {
    parsed.fail(*array.unknown);
  }
  if (array.dimensions.size() != 2 || array.dimensions[0].extent == 0) {
    array.declaration.fail("a tile has a number of rows and a number of columns");
  }
  return {on_one_line(array.declaration) + ";", array.element->bytes, array.dimensions[0].extent,
          array.dimensions[1].extent};
}

Snippet::Snippet(AccessQuestion question)
    : question_(std::move(question)), asked_kind_(question_.kind) {
  check_question(question_);
  question_.code = preprocess(question_.code, question_.definitions);
  parse_cuda(question_, code_);
}

std::vector<unsigned> Snippet::candidates() const {
  if (question_.access || code_.accesses.empty()) {
    access_numbered(question_.access.value_or(1));
    return {question_.access.value_or(1)};
  }
  std::vector<unsigned> numbers;
  for (unsigned number = 1; number <= code_.accesses.size(); ++number) {
    numbers.push_back(number);
  }
  const auto in_space = [this](std::string_view space) {
    return [this, space](unsigned number) {
      return code_.arrays[access_numbered(number).place.array].space == space;
    };
  };
  if (!narrow(numbers, in_space(question_.space)) && !narrow(numbers, in_space("")) &&
      !code_.undeclared_arrays.empty()) {
    code_.fail(code_.undeclared_arrays.front());
  }
  if (asked_kind_ != "load") {
    narrow(numbers,
           [this](unsigned number) { return access_numbered(number).kind == asked_kind_; });
  }
  return numbers;
}

const CodeAccess& Snippet::access_numbered(unsigned number) const {
  const std::size_t count = std::max<std::size_t>(1, code_.accesses.size());
  if (number == 0 || number > count) {
    throw InputError(fmt::format("there is no access {}; the code's last is {}", number, count));
  }
  if (!code_.accesses.empty()) {
    return code_.accesses[number - 1];
  }
  if (!code_.undeclared_arrays.empty()) {
    code_.fail(code_.undeclared_arrays.front());
  }
  if (!code_.bare_index) {
    const std::string_view text = question_.code;
    const std::size_t end = text.find_last_not_of(" \t\n") + 1;
    Span{text, end, end}.fail("expected an index, or an access such as tile[threadIdx.x][5]");
  }
  const CodeAccess& bare = *code_.bare_index;
  if (!code_.arrays.empty() && code_.unknown_in(bare.place.steps.front().index) == nullptr) {
    bare.span.fail(fmt::format("name the array, as in {}[...]", code_.arrays.back().name.text()));
  }
  return bare;
}

std::string Snippet::describe(unsigned number) const {
  const CodeAccess& access = access_numbered(number);
  const bool needs_function = code_.accesses.front().function != code_.accesses.back().function;
  return fmt::format("{} {}{}{}", access.kind, on_one_line(access.span),
                     needs_function && !access.function.empty() ? " in " : "",
                     needs_function ? access.function : "");
}

void Snippet::choose(unsigned number) {
  chosen_ = &access_numbered(number);
  question_.access = number;
  question_.kind = asked_kind_ == "load" ? std::string(chosen_->kind) : asked_kind_;
  check_question(question_);
  check_known();

  const Place& place = chosen_->place;
  const Span& span = chosen_->span;
  access_ = {.span = span,
             .array = code_.accesses.empty() ? nullptr : &code_.arrays[place.array],
             .member = place.member,
             .is_recast = place.is_recast};
  access_.is_plain = place.is_plain && access_.array != nullptr &&
                     place.steps.size() == access_.array->dimensions.size();
  for (const Step& step : place.steps) {
    const Span& index = step.index.span;
    const bool is_inside =
        index.code.data() == span.code.data() && index.begin >= span.begin && index.end <= span.end;
    if (is_inside && step.bytes >= 0 && (access_.is_plain || place.steps.size() == 1)) {
      access_.subscripts.push_back(step.index);
    }
  }
  access_.is_plain = access_.is_plain && access_.subscripts.size() == place.steps.size();
  choose_width();
}

/// Also finds the values that the access needs.
void Snippet::check_known() {
  if (chosen_->place.unknown) {
    code_.fail(*chosen_->place.unknown);
  }
  std::vector<const Expression*> expressions;
  for (const Step& step : chosen_->place.steps) {
    if (const Unknown* unknown = code_.unknown_in(step.index)) {
      code_.fail(*unknown);
    }
    expressions.push_back(&step.index);
  }
  for (const Path& path : chosen_->skipped_on) {
    for (const Guard& guard : path) {
      expressions.push_back(&code_.conditions[guard.condition]);
      const Unknown* unknown = code_.unknown_in(*expressions.back());
      if (unknown != nullptr && unknown->is_mistake()) {
        code_.fail(*unknown);
      }
    }
  }
  needed_ = code_.needed_by(expressions);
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
  if (access_.array == nullptr) {
    access_.bytes = access_.element_bytes = asked.value_or(kWordBytes);
    return;
  }
  const Place& place = chosen_->place;
  const Type& type = *place.type;
  if (!asked && (type.bytes > type.alignment || type.bytes > kWidestAccess)) {
    access_.span.fail(fmt::format(
        "{} has {} bytes aligned to {}, and takes several instructions; name one member, as in .{}",
        quote(type.name), type.bytes, type.alignment, type.members.front().name));
  }
  access_.element_bytes =
      access_.subscripts.empty()
          ? access_.array->element->bytes
          : static_cast<unsigned>(std::clamp<std::int64_t>(place.steps.back().bytes, 1, INT32_MAX));
  access_.bytes = asked.value_or(type.bytes);
}

std::int64_t Snippet::index_of(const Step& step, const ThreadValues& thread) const {
  const Integer value = thread.evaluate(step.index);
  const std::int64_t index = value.meant();
  const Span& span = step.index.span;
  // One term of a pointer's offset may be negative, so long as their sum is not.
  if (index < 0 && (step.extent != 0 || chosen_->place.steps.size() == 1)) {
    span.fail(fmt::format("{} has a negative index, {}", thread.name(), index));
  }
  if (value.wrapped && index > kLargestAfterWrapping) {
    span.fail(fmt::format("{} has index {}, from a negative value that is unsigned", thread.name(),
                          index));
  }
  if (step.extent != 0 && index >= step.extent) {
    span.fail(
        fmt::format("{} has index {}, but the last is {}", thread.name(), index, step.extent - 1));
  }
  return index;
}

Address Snippet::address_of(const ThreadValues& thread) const {
  WideAddress within = chosen_->place.offset;
  for (const Step& step : chosen_->place.steps) {
    within += WideAddress{index_of(step, thread)} *
              (access_.array != nullptr ? step.bytes : access_.element_bytes);
  }
  if (within < 0) {
    access_.span.fail(thread.name() + " has an address before the start of the array");
  }
  // Local memory is interleaved by lane, which multiplies its addresses.
  if (within + question_.offset >= kAddressLimit / kWarpSize) {
    access_.span.fail(thread.name() + " has an address beyond any GPU's memory");
  }
  if (access_.array != nullptr && (!access_.is_plain || access_.is_recast)) {
    const std::int64_t size =
        array_bytes(*access_.array->element, extents_of(access_.array->dimensions));
    if (size != 0 && within + access_.bytes > size) {
      access_.span.fail(fmt::format("{} reaches past the {} of {}", thread.name(),
                                    count_of(size, "byte"), quote(access_.array->name.text())));
    }
  }
  const Address address = static_cast<Address>(within) + question_.offset;
  if (address % access_.bytes != 0) {
    access_.span.fail(fmt::format("{} is misaligned: its address, {}, is no multiple of {} bytes",
                                  thread.name(), address, access_.bytes));
  }
  const auto low = static_cast<std::uint32_t>(address);
  return address - low + swizzled(low, question_.swizzle);
}

std::int64_t Snippet::row_bytes() const {
  const std::size_t count = access_.array != nullptr ? access_.array->dimensions.size() : 0;
  return count > 1 ? array_bytes(*access_.array->element, extents_of(access_.array->dimensions),
                                 count - 1)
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
    const ThreadValues thread(code_, question_, needed_, warp * kWarpSize + lane);
    if (std::none_of(chosen_->skipped_on.begin(), chosen_->skipped_on.end(),
                     [&thread](const Path& path) { return thread.surely_takes(path); })) {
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
  if (access_.array == nullptr) {
    return {"array[" + on_one_line(access_.span) + "]"};
  }
  return {on_one_line(access_.array->declaration) + ";", on_one_line(access_.span)};
}

std::vector<std::string> Snippet::assumptions() const {
  std::vector<std::string> sentences;
  if (const Array* array = access_.array;
      array != nullptr && !array->space.empty() && array->space != question_.space) {
    sentences.push_back(
        fmt::format("The code has {} in {} memory, and this is as if it were in {}.",
                    on_one_line(array->name), array->space, question_.space));
  }
  if (chosen_->loop) {
    sentences.push_back(fmt::format(
        "This is its loop's first iteration. Define {0}, as in -D {0}=4, to see another.",
        on_one_line(*chosen_->loop)));
  }
  std::set<std::size_t> conditions;
  for (const Path& path : chosen_->skipped_on) {
    for (const Guard& guard : path) {
      const Expression& condition = code_.conditions[guard.condition];
      const Unknown* unknown = code_.unknown_in(condition);
      if (unknown != nullptr && conditions.insert(guard.condition).second) {
        sentences.push_back(fmt::format("Lanes take part unless ({}) surely stops them: {}.",
                                        on_one_line(condition.span), code_.cause_of(*unknown)));
      }
    }
  }
  std::set<std::string> left_out;
  for (const Unknown& array : code_.undeclared_arrays) {
    left_out.insert(on_one_line(array.span));
  }
  if (!left_out.empty()) {
    sentences.push_back(fmt::format("Left out, since no array of that name is declared: {}.",
                                    fmt::join(left_out, ", ")));
  }
  return sentences;
}

}  // namespace gpusim::explain
