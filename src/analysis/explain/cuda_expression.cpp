#include "explain/cuda_expression.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "explain/declarator.hpp"
#include "explain/memory_operands.hpp"
#include "expression/parser.hpp"

namespace gpusim::explain {
namespace {

/// The operator of "+=" and the like, as a constant; empty for "=".
std::optional<std::string_view> assigning_operator(std::string_view token) {
  constexpr std::array<std::string_view, 11> kOperators = {"",  "+", "-", "*",  "/", "%",
                                                           "&", "|", "^", "<<", ">>"};
  const auto* const found =
      std::find(kOperators.begin(), kOperators.end(), token.substr(0, token.size() - 1));
  return token.ends_with('=') && found != kOperators.end() ? std::optional(*found) : std::nullopt;
}

/// "1.5f", "2." or the "1e" of "1e-3"; and the "3f" that is left of that.
bool is_floating(std::string_view word) {
  return word.find_first_not_of("0123456789.eEfFhH") == std::string_view::npos &&
         word.find_first_not_of("0123456789") != std::string_view::npos;
}

/// What a function of CUDA does at the address that is its first argument.
std::optional<MemoryOperands::Use> use_by(std::string_view function) {
  if (function.starts_with("atomic")) {
    return MemoryOperands::Use::Atomic;
  }
  if (contains_word("__stwb __stcg __stcs __stwt", function)) {
    return MemoryOperands::Use::Store;
  }
  return contains_word("__ldg __ldca __ldcg __ldcs __ldlu __ldcv", function)
             ? std::optional(MemoryOperands::Use::Load)
             : std::nullopt;
}

/// The operator that a function of two integers is; empty for any other.
std::string_view operator_for(std::string_view function) {
  if (contains_word("min umin llmin ullmin", function)) {
    return "min";
  }
  if (contains_word("max umax llmax ullmax", function)) {
    return "max";
  }
  return contains_word("__mul24 __umul24", function) ? "*" : "";
}

class CudaParser final : public expr::Parser {
 public:
  CudaParser(Tokens& tokens, Scope& scope) : Parser(tokens), scope_(scope), memory_(scope) {}

  Evaluated take(bool for_reference) {
    Evaluated result{assignment(0)};
    if (const Place* place = memory_.place_of(result.value)) {
      result.place = *place;
    }
    result.is_assignment = assigns_;
    result.involves_memory = memory_.is_in(result.value);
    memory_.add_accesses(result.value, !for_reference);
    return result;
  }

 private:
  /// A parenthesis may have a subscript after it, so every one is parsed here.
  bool at_cast() const override { return true; }

  Expression assignment(unsigned depth) {
    const Span first = tokens().peek();
    Expression target = expression(depth);
    const std::optional<std::string_view> symbol = assigning_operator(tokens().peek().text());
    if (!symbol) {
      return target;
    }
    const Span mark = tokens().take();
    Expression result = assign(std::move(target), *symbol, mark, assignment(depth + 1));
    result.span = tokens().since(first);
    return result;
  }

  Expression operand(unsigned depth) override {
    const Span first = tokens().peek();
    if (tokens().take_if("*")) {
      Expression pointer = unary(depth);
      return memory_.subscript(std::move(pointer), std::nullopt, tokens().since(first));
    }
    if (tokens().take_if("&")) {
      Expression object = unary(depth);
      return memory_.address_of(std::move(object), tokens().since(first));
    }
    if (tokens().take_if("++") || tokens().take_if("--")) {
      return increment(unary(depth), first);
    }
    if (starts_cast()) {
      tokens().take();
      const Declarator type = take_type(")", depth);
      Expression value = unary(depth);
      return cast(type, std::move(value), tokens().since(first));
    }
    return postfix(primary(depth), first, depth);
  }

  bool starts_cast() const {
    Tokens ahead = tokens();
    if (!ahead.take_if("(") || !ahead.at_name() || scope_.find(ahead.peek().text()) != nullptr) {
      return false;
    }
    if (types().starts(ahead)) {
      return !ahead.at("(", 1) || ahead.at("*", 2);
    }
    // An unknown name is a type where nothing else would parse, as in "(T*)p" and "(T)x".
    const std::string_view after = ahead.peek(2).text();
    return ahead.at("*", 1) ? after == ")"
                            : ahead.at(")", 1) && !after.empty() &&
                                  (after == "(" || is_word_character(after.front()));
  }

  Declarator take_type(std::string_view closing, unsigned depth) {
    Declarator type = take_declarator(tokens(), scope_, types().take(tokens()), depth);
    tokens().expect(closing);
    return type;
  }

  Expression primary(unsigned depth) {
    const Span first = tokens().peek();
    if (tokens().take_if("(")) {
      return closed(assignment(depth));
    }
    if (tokens().at_name() || tokens().at("::")) {
      return named(depth);
    }
    if (tokens().rest().starts_with('"') || tokens().rest().starts_with('\'')) {
      while (tokens().take(), tokens().rest().starts_with('"')) {
      }
      return unknown(tokens().since(first), "is text, not a whole number");
    }
    const bool is_fraction = tokens().take_if(".");
    if (tokens().done() || !is_digit(tokens().rest().front())) {
      tokens().expected("a number, a name or '('");
    }
    const Span word = tokens().take();
    if (is_fraction || is_floating(word.text())) {
      return unknown(tokens().since(first), "is not a whole number");
    }
    const std::optional<Integer> literal = expr::parse_literal(word.text());
    if (!literal) {
      word.fail(quote(word.text()) + " is not a whole number of at most 64 bits");
    }
    return number(*literal);
  }

  Expression named(unsigned depth) {
    const Span first = tokens().peek();
    if (scope_.find(first.text()) != nullptr) {
      return variable();
    }
    if (tokens().take_if("true") || tokens().take_if("false")) {
      return number({first.text() == "true" ? 1 : 0, expr::kInt});
    }
    if (tokens().take_if("nullptr") || tokens().take_if("NULL")) {
      return unknown(first, "is an address");
    }
    if (tokens().take_if("sizeof")) {
      return size_of(depth);
    }
    const bool is_named_cast =
        contains_word("static_cast reinterpret_cast const_cast", first.text());
    if (is_named_cast || types().starts(tokens())) {
      if (is_named_cast) {
        tokens().take();
        tokens().expect("<");
      }
      const Declarator type = is_named_cast ? take_type(">", depth)
                                            : Declarator{.element = types().take(tokens()).type};
      tokens().expect("(");
      Expression value = closed(assignment(depth));
      return cast(type, std::move(value), tokens().since(first));
    }
    Tokens ahead = tokens();
    Span name = take_qualified_name(ahead);
    for (Tokens after = ahead;
         skip_template_arguments(after) && (after.at("(") || after.at("::"));) {
      name = after.at("::") ? take_qualified_name(after) : name;
      ahead = after;
    }
    if (!ahead.at("(") && name.begin == first.begin) {
      return variable();
    }
    tokens() = ahead;
    return tokens().at("(") ? call(name, first, depth)
                            : scope_.add_unknown({tokens().since(first), "", Unknown::Kind::Name});
  }

  Expression variable() {
    const Span first = tokens().take();
    const Scope::Binding* binding = scope_.find(first.text());
    if (tokens().at(".") && tokens().at("(", 2) && tokens().at(")", 3)) {
      if (const Scope::Binding* result =
              scope_.find(fmt::format("{}.{}", first.text(), tokens().peek(1).text()))) {
        tokens().take();
        tokens().take();
        skip_brackets(tokens());
        return result->value;
      }
    } else if (binding == nullptr && tokens().take_if(".")) {
      binding = scope_.find(fmt::format("{}.{}", first.text(), tokens().take_name().text()));
    }
    if (binding == nullptr) {
      return scope_.add_unknown({tokens().since(first), "", Unknown::Kind::Name});
    }
    return binding->place ? memory_.add(*binding->place, first) : binding->value;
  }

  Expression size_of(unsigned depth) {
    std::optional<Place> place;
    if (starts_cast()) {
      tokens().take();
      const Declarator type = take_type(")", depth);
      place = {
          .type = type.element, .extents = extents_of(type.dimensions), .unknown = type.unknown};
    } else if (Expression value = unary(depth); const Place* found = memory_.place_of(value)) {
      place = *found;
    } else if (const Unknown* cause = scope_.code().unknown_in(value)) {
      return scope_.add_unknown(*cause);
    } else {
      return number({value.type.bytes, expr::kSize});
    }
    if (place->unknown) {
      return scope_.add_unknown(*place->unknown);
    }
    return number({place->bytes() != 0 ? place->bytes() : types().pointer().bytes, expr::kSize});
  }

  std::vector<Expression> arguments(unsigned depth) {
    std::vector<Expression> list;
    tokens().expect("(");
    while (!tokens().take_if(")")) {
      if (!list.empty() && !tokens().take_if(",")) {
        tokens().expected("',' or ')'");
      }
      list.push_back(assignment(depth));
    }
    return list;
  }

  Expression call(const Span& name, const Span& first, unsigned depth) {
    std::vector<Expression> list = arguments(depth);
    const Span whole = tokens().since(first);
    if (const std::string_view symbol = operator_for(name.text());
        !symbol.empty() && list.size() == 2) {
      return combine(symbol, name, std::move(list[0]), std::move(list[1]));
    }
    if (const auto use = use_by(name.text()); use && !list.empty()) {
      list[0] = memory_.subscript(std::move(list[0]), std::nullopt, whole);
      memory_.set_use(list[0], *use);
    }
    return unknown(whole, "calls an unknown function; there are min, max and sizeof",
                   std::move(list));
  }

  Expression postfix(Expression value, const Span& first, unsigned depth) {
    constexpr unsigned kLongestChain = 64;
    for (unsigned count = 0; count < kLongestChain; ++count) {
      value.span = tokens().since(first);
      const Span mark = tokens().peek();
      if (tokens().take_if("[")) {
        Expression index = assignment(depth);
        tokens().expect("]");
        value = memory_.subscript(std::move(value), std::move(index), tokens().since(first));
      } else if (tokens().take_if(".") || tokens().take_if("->")) {
        const Span name = tokens().take_name();
        if (mark.text() == "->") {
          value = memory_.subscript(std::move(value), std::nullopt, tokens().since(first));
        }
        value = tokens().at("(") ? method(std::move(value), first, depth)
                                 : memory_.select(std::move(value), name, tokens().since(first));
      } else if (tokens().take_if("++") || tokens().take_if("--")) {
        const Place* place = memory_.place_of(value);
        const bool is_in_memory = place != nullptr && !place->is_pointer();
        Expression after = increment(value, mark);
        value = is_in_memory ? std::move(after) : std::move(value);
      } else {
        break;
      }
    }
    return value;
  }

  Expression method(Expression object, const Span& first, unsigned depth) {
    std::vector<Expression> list = arguments(depth);
    list.push_back(std::move(object));
    return unknown(tokens().since(first), "calls an unknown function", std::move(list));
  }

  Expression cast(const Declarator& type, Expression value, const Span& span) {
    if (type.is_pointer || type.is_reference) {
      Place* place = memory_.place_of(value);
      if (place != nullptr && place->is_pointer() == !type.dimensions.empty()) {
        type.recast(*place);
        return value;
      }
      return place == nullptr ? value : unknown(span, "is read from memory", {std::move(value)});
    }
    if (!type.element->integer) {
      Expression tree = scope_.add_unknown(
          type.unknown ? Unknown{type.unknown->span, "", Unknown::Kind::OfUnknownType}
                       : Unknown{span, "is not an integer, as an index must be"});
      tree.operands.push_back(std::move(value));
      return tree;
    }
    if (type.element->name == "bool") {
      return combine("!=", span, std::move(value), number({}));
    }
    Expression tree{.kind = Expression::Kind::Cast, .type = *type.element->integer};
    tree.operands.push_back(std::move(value));
    return tree;
  }

  Expression increment(Expression target, const Span& mark) {
    Expression one = number({1, expr::kInt});
    one.span = mark;
    return assign(std::move(target), mark.text() == "++" ? "+" : "-", mark, std::move(one));
  }

  Expression assign(Expression target, std::string_view symbol, const Span& mark,
                    Expression value) {
    assigns_ = true;
    const Span name = without_parentheses(target.span);
    if (target.kind != Expression::Kind::Variable) {
      mark.fail(quote(name.text()) + " cannot be assigned to; a comparison is ==");
    }
    const bool is_name = std::all_of(name.text().begin(), name.text().end(), is_word_character);
    const Place* place = memory_.place_of(target);
    const Place* source = memory_.place_of(value);
    const bool is_new_pointer =
        source != nullptr && source->is_pointer() && scope_.find(name.text()) == nullptr;
    if (place != nullptr && !place->is_pointer()) {
      memory_.set_use(target,
                      symbol.empty() ? MemoryOperands::Use::Store : MemoryOperands::Use::Update);
    } else if (is_name && (place != nullptr || is_new_pointer)) {
      return assign_pointer(name, symbol, std::move(value));
    } else if (is_name) {
      Expression result =
          scope_.assign(name, symbol.empty() ? value : combine(symbol, mark, target, value));
      result.operands.push_back(std::move(value));
      return result;
    }
    return unknown(name, "is assigned a value that is not followed",
                   {std::move(value), std::move(target)});
  }

  Expression assign_pointer(const Span& name, std::string_view symbol, Expression value) {
    const Scope::Binding* binding = scope_.find(name.text());
    const Place* source = memory_.place_of(value);
    if (symbol.empty() && source != nullptr && source->is_pointer()) {
      scope_.assign(name, *source);
      return value;
    }
    if (binding == nullptr || !binding->place || (symbol != "+" && symbol != "-")) {
      scope_.forget(name, "is given an address that is not known");
      return unknown(name, "is an address", {std::move(value)});
    }
    Place moved = *binding->place;
    moved.advance(value, symbol == "-");
    scope_.assign(name, moved);
    Expression result = memory_.add(moved, name);
    result.operands.push_back(std::move(value));
    return result;
  }

  /// A variable's operands are not evaluated, and are there for the accesses in them.
  Expression unknown(const Span& span, const std::string& cause,
                     std::vector<Expression> operands = {}) {
    Expression tree = scope_.add_unknown({span, cause});
    tree.operands = std::move(operands);
    return tree;
  }

  const Types& types() const { return scope_.code().types; }

  Scope& scope_;
  MemoryOperands memory_;
  bool assigns_ = false;
};

}  // namespace

Expression take_constant(Tokens& tokens, Scope& scope, unsigned depth) {
  return CudaParser(tokens, scope).expression(depth);
}

Evaluated take_expression(Tokens& tokens, Scope& scope, bool for_reference) {
  return CudaParser(tokens, scope).take(for_reference);
}

}  // namespace gpusim::explain
