#include "explain/scope.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "explain/cuda_expression.hpp"
#include "gpusim/error.hpp"

namespace gpusim::explain {
namespace {

// These keep the work on any code small, however often a remedy has it parsed again.
constexpr std::size_t kMostVariables = 1000;
constexpr std::size_t kMostValues = 20'000;
constexpr std::size_t kMostConditions = 2000;
constexpr std::size_t kMostExits = 64;

void check_room(std::size_t count, std::size_t most, std::string_view what) {
  if (count >= most) {
    throw InputError(fmt::format("the code has over {} {}; give only a part of it", most, what));
  }
}

Expression variable_for(std::size_t place, IntegerType type) {
  return {
      .kind = Expression::Kind::Variable, .type = type, .number = static_cast<std::int64_t>(place)};
}

Expression choice_of(const Expression& condition, const Expression& taken,
                     const Expression& otherwise) {
  return {.kind = Expression::Kind::Conditional,
          .type = taken.type,
          .operands = {condition, taken, otherwise}};
}

}  // namespace

Scope::Scope(const AccessQuestion& question, ParsedCode& code) : question_(question), code_(code) {
  for (const auto& [name, integer] : built_in_variables(question, 0)) {
    bindings_.push_back({name, variable_for(code.values.size(), integer.type)});
    code.values.push_back({integer.type});
    code.names.push_back(name);
  }
  built_in_ = static_cast<std::ptrdiff_t>(bindings_.size());
}

const Scope::Binding* Scope::find(std::string_view name) const {
  const auto found = std::find_if(bindings_.rbegin(), bindings_.rend(),
                                  [name](const Binding& each) { return each.name == name; });
  return found == bindings_.rend() ? nullptr : &*found;
}

Scope::Binding* Scope::lookup(std::string_view name) {
  const Binding* found = find(name);
  return found == nullptr ? nullptr : &bindings_[found - bindings_.data()];
}

std::optional<Expression> Scope::given(std::string_view name) const {
  const auto found = std::find_if(given_.rbegin(), given_.rend(),
                                  [name](const Binding& each) { return each.name == name; });
  return found == given_.rend() ? std::nullopt : std::optional(found->value);
}

Expression Scope::add_value(const Expression& formula, const Type* type) {
  const IntegerType integer = type != nullptr ? type->integer.value_or(formula.type) : formula.type;
  if (const Unknown* unknown = code_.unknown_in(formula)) {
    return add_unknown(*unknown, false, integer);
  }
  check_room(code_.values.size(), kMostValues, "values");
  const bool is_truth = type != nullptr && type->name == "bool";
  code_.values.push_back({integer, is_truth ? choice_of(formula, {.number = 1}, {}) : formula});
  return variable_for(code_.values.size() - 1, integer);
}

Expression Scope::add_unknown(Unknown unknown, bool is_unset, IntegerType type) {
  check_room(code_.values.size(), kMostValues, "values");
  code_.values.push_back({type, {}, std::move(unknown), is_unset});
  return variable_for(code_.values.size() - 1, type);
}

std::int64_t Scope::constant(const Expression& expression) const {
  const std::vector<std::size_t> needed = code_.needed_by({&expression});
  return ThreadValues(code_, question_, needed, 0).evaluate(expression).meant();
}

void Scope::add_binding(const Span& name, Binding binding) {
  check_room(code_.names.size() - built_in_, kMostVariables, "variables");
  binding.name = name.text();
  code_.names.push_back(binding.name);
  bindings_.push_back(std::move(binding));
}

void Scope::declare(const Span& name, const Expression& variable, const Type* type) {
  add_binding(name, {.value = variable, .type = type});
}

void Scope::declare_method(const std::string& name, const Expression& variable) {
  add_binding({name, 0, name.size()}, {.value = variable});
}

void Scope::declare(const Span& name, Place place) {
  add_binding(name, {.place = settled(std::move(place))});
}

/// A pointer is copied at each use, so its terms are first reduced to a variable each.
Place Scope::settled(Place place) {
  for (Step& step : place.steps) {
    const Span span = step.index.span;
    if (!step.index.operands.empty()) {
      step.index = add_value(step.index);
    }
    step.index.span = span;
    place.is_plain = false;
  }
  return place;
}

Place Scope::add_array(Array array) {
  Place place{code_.arrays.size(), array.element, extents_of(array.dimensions)};
  place.unknown = array.unknown;
  code_.arrays.push_back(std::move(array));
  return place;
}

Expression Scope::assign(const Span& name, const Expression& formula) {
  if (find(name.text()) == nullptr) {
    declare(name, add_value(formula), nullptr);
    return bindings_.back().value;
  }
  Binding& binding = *lookup(name.text());
  if (binding.type == nullptr || binding.type->integer) {
    binding.value = add_value(formula, binding.type);
    binding.version = ++versions_;
  }
  return binding.value;
}

void Scope::assign(const Span& name, Place place) {
  if (Binding* binding = lookup(name.text())) {
    binding->place = settled(std::move(place));
    binding->version = ++versions_;
  } else {
    declare(name, std::move(place));
  }
}

void Scope::make_unknown(Binding& binding, const Unknown& unknown) {
  if (binding.place) {
    binding.place->unknown = unknown;
  } else {
    binding.value = add_unknown(unknown);
  }
  binding.version = ++versions_;
}

void Scope::forget(const Span& name, const std::string& cause) {
  if (Binding* binding = lookup(name.text())) {
    make_unknown(*binding, {name, cause});
  }
}

void Scope::in_block(const Part& part) {
  const std::size_t count = bindings_.size();
  part();
  bindings_.resize(count);
}

void Scope::in_function(const Span& name, const Part& body) {
  const std::vector<Binding> outside = bindings_;
  function_ = name.text();
  body();
  function_ = "";
  bindings_ = outside;
  exits_.clear();
}

std::size_t Scope::add_condition(const Expression& condition) {
  check_room(code_.conditions.size(), kMostConditions, "conditions");
  code_.conditions.push_back(condition);
  return code_.conditions.size() - 1;
}

void Scope::in_guard(const Expression& condition, bool holds, const Part& part) {
  guards_.push_back({add_condition(condition), holds});
  in_block(part);
  guards_.pop_back();
}

void Scope::in_branch(const Expression& condition, const Part& taken, const Part& otherwise) {
  std::vector<Binding> other_side = bindings_;
  in_guard(condition, true, taken);
  std::swap(other_side, bindings_);
  in_guard(condition, false, otherwise);
  const Expression chooser = add_value(condition);
  for (std::size_t place = 0; place < bindings_.size(); ++place) {
    Binding& binding = bindings_[place];
    if (binding.version == other_side[place].version) {
      continue;
    }
    if (binding.place || other_side[place].place) {
      make_unknown(binding, {condition.span, "chooses where " + binding.name + " points"});
    } else {
      binding.value = add_value(choice_of(chooser, other_side[place].value, binding.value));
      binding.version = ++versions_;
    }
  }
}

void Scope::in_loop(const Expression& condition, std::optional<Span> counter, const Part& body) {
  const std::size_t version = versions_;
  const auto exits = static_cast<std::ptrdiff_t>(exits_.size());
  const std::optional<Span> outer = std::exchange(loop_, counter ? counter : loop_);
  in_guard(condition, true, body);
  loop_ = outer;
  exits_.erase(std::remove_if(exits_.begin() + std::min(exits, std::ssize(exits_)), exits_.end(),
                              [](const Exit& exit) { return !exit.from_function; }),
               exits_.end());
  for (Binding& binding : bindings_) {
    if (binding.version > version) {
      make_unknown(binding, {condition.span, "ends a loop that changes " + binding.name +
                                                 ", whose last value is not worked out"});
    }
  }
}

void Scope::leave(bool function) {
  check_room(exits_.size(), kMostExits, "early exits");
  exits_.push_back({guards_, function});
}

CodeAccess Scope::access(const Span& span, std::string_view kind, Place place) {
  CodeAccess access{span, kind, std::move(place), {}, function_, loop_};
  if (question_.condition) {
    Tokens tokens(*question_.condition);
    access.skipped_on.push_back({{add_condition(take_constant(tokens, *this)), false}});
    tokens.expect_end();
  }
  for (const Exit& exit : exits_) {
    access.skipped_on.push_back(exit.path);
  }
  for (const Guard& guard : guards_) {
    access.skipped_on.push_back({{guard.condition, !guard.holds}});
  }
  return access;
}

}  // namespace gpusim::explain
