#include "explain/memory_operands.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace gpusim::explain {
namespace {

std::string needs_subscripts(const Array& array) {
  return "needs " + count_of(array.dimensions.size(), "subscript");
}

}  // namespace

Expression MemoryOperands::add(const Place& place, const Span& span) {
  Expression tree = scope_.add_unknown({span});
  operands_[tree.number] = {place};
  return described(std::move(tree), span);
}

/// Says why the operand has no value, should an index use it.
Expression MemoryOperands::described(Expression tree, const Span& span) {
  const Place& place = operands_.at(tree.number).place;
  const Array& array = scope_.code().arrays[place.array];
  Unknown unknown{span, "is read from memory, so its value is not known"};
  if (place.is_pointer()) {
    const bool lacks_subscripts = place.is_plain && place.steps.size() < array.dimensions.size();
    unknown.cause = lacks_subscripts ? "is an address: " + quote(array.name.text()) + " " +
                                           needs_subscripts(array)
                                     : "is an address";
  }
  scope_.code().values[static_cast<std::size_t>(tree.number)].unknown = unknown;
  tree.span = span;
  return tree;
}

Place* MemoryOperands::place_of(Expression& tree) {
  if (tree.kind == Expression::Kind::Variable) {
    const auto found = operands_.find(tree.number);
    return found == operands_.end() ? nullptr : &found->second.place;
  }
  const bool subtracts = tree.symbol == "-";
  const std::size_t sides = tree.symbol == "+" ? 2 : static_cast<std::size_t>(subtracts);
  for (std::size_t side = 0; side < sides; ++side) {
    if (Place* place = place_of(tree.operands[side]); place != nullptr && place->is_pointer()) {
      Expression pointer = std::move(tree.operands[side]);
      place->advance(tree.operands[1 - side], subtracts);
      pointer.operands.push_back(std::move(tree.operands[1 - side]));
      tree = described(std::move(pointer), Span(tree.span));
      return place;
    }
  }
  return nullptr;
}

bool MemoryOperands::is_in(const Expression& tree) const {
  return (tree.kind == Expression::Kind::Variable && operands_.contains(tree.number)) ||
         std::any_of(tree.operands.begin(), tree.operands.end(),
                     [this](const Expression& operand) { return is_in(operand); });
}

void MemoryOperands::set_use(const Expression& object, Use use) {
  if (const auto found = operands_.find(object.number); found != operands_.end()) {
    found->second.use = use;
  }
}

Expression MemoryOperands::subscript(Expression pointer, std::optional<Expression> index,
                                     const Span& span) {
  Place* place = place_of(pointer);
  if (place != nullptr && place->is_pointer()) {
    index ? place->subscript(*index) : place->dereference();
    if (index) {
      pointer.operands.push_back(std::move(*index));
    }
    return described(std::move(pointer), span);
  }
  ParsedCode& code = scope_.code();
  if (place != nullptr && place->type != &code.types.pointer() && !place->unknown) {
    const Array& array = code.arrays[place->array];
    span.fail(place->is_plain && place->member == nullptr
                  ? quote(array.name.text()) + " " + needs_subscripts(array)
                  : quote(pointer.span.text()) + " is neither an array nor a pointer");
  }
  const Unknown* cause = code.unknown_in(pointer);
  if (cause == nullptr) {
    span.fail(quote(pointer.span.text()) + " is neither an array nor a pointer");
  }
  Unknown unknown{pointer.span, "points to memory that is not known"};
  if (cause->kind == Unknown::Kind::Name) {
    unknown = {cause->span, "", Unknown::Kind::Array};
  }
  // A further subscript, or a member, is of the same access.
  if (pointer.operands.empty() || place != nullptr || cause->kind == Unknown::Kind::Name) {
    code.undeclared_arrays.push_back(unknown);
  }
  Expression tree = scope_.add_unknown({span, "is read from memory, so its value is not known"});
  tree.operands.push_back(std::move(pointer));
  if (index) {
    tree.operands.push_back(std::move(*index));
  }
  return tree;
}

Expression MemoryOperands::address_of(Expression object, const Span& span) {
  if (Place* place = place_of(object); place != nullptr && place->bytes() != 0) {
    place->take_address();
    return described(std::move(object), span);
  }
  scope_.forget(without_parentheses(object.span), "may be changed through its address");
  Expression tree = scope_.add_unknown({span, "is an address"});
  tree.operands.push_back(std::move(object));
  return tree;
}

Expression MemoryOperands::select(Expression object, const Span& member, const Span& span) {
  Place* place = place_of(object);
  if (place != nullptr && place->is_pointer()) {
    scope_.code().fail(*scope_.code().unknown_in(object));
  }
  if (place != nullptr) {
    place->select(member);
    return described(std::move(object), span);
  }
  Expression tree = scope_.add_unknown({span, "is a member whose value is not known"});
  if (!object.operands.empty()) {
    tree.operands.push_back(std::move(object));
  }
  return tree;
}

void MemoryOperands::add_access(const Span& span, std::string_view kind, const Place& place) {
  constexpr std::size_t kMostAccesses = 500;
  if (scope_.code().accesses.size() == kMostAccesses) {
    span.fail(fmt::format("the code has over {} accesses; give only a part of it", kMostAccesses));
  }
  scope_.code().accesses.push_back(scope_.access(span, kind, place));
}

void MemoryOperands::add_accesses(const Expression& tree, bool with_root) {
  const bool chooses =
      tree.kind == Expression::Kind::Conditional || tree.symbol == "&&" || tree.symbol == "||";
  for (std::size_t side = 0; side < tree.operands.size(); ++side) {
    const Expression& operand = tree.operands[side];
    if (!chooses || side == 0) {
      add_accesses(operand);
    } else if (is_in(operand)) {
      scope_.in_guard(tree.operands[0], side == 1 && tree.symbol != "||",
                      [&] { add_accesses(operand); });
    }
  }
  const auto found = operands_.find(tree.number);
  if (!with_root || tree.kind != Expression::Kind::Variable || found == operands_.end() ||
      found->second.place.is_pointer()) {
    return;
  }
  const auto& [place, use] = found->second;
  if (use == Use::Load || use == Use::Update) {
    add_access(tree.span, "load", place);
  }
  if (use != Use::Load) {
    add_access(tree.span, use == Use::Atomic ? "atomic" : "store", place);
  }
}

}  // namespace gpusim::explain
