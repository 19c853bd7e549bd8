#include "explain/parsed_code.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/suggest.hpp"
#include "base/text.hpp"
#include "explain/question.hpp"
#include "gpusim/error.hpp"
#include "isa/lanes.hpp"

namespace gpusim::explain {
namespace {

void mark_values(const Expression& tree, std::vector<bool>& used) {
  if (tree.kind == Expression::Kind::Variable) {
    used[static_cast<std::size_t>(tree.number)] = true;
    return;
  }
  for (const Expression& operand : tree.operands) {
    mark_values(operand, used);
  }
}

}  // namespace

std::vector<std::pair<std::string, Integer>> built_in_variables(const AccessQuestion& question,
                                                                unsigned thread) {
  std::vector<std::pair<std::string, Integer>> list;
  const auto add_three = [&list](const std::string& name, const Dim3& value) {
    list.emplace_back(name + ".z", Integer{value.z, expr::kUnsigned});
    list.emplace_back(name + ".y", Integer{value.y, expr::kUnsigned});
    list.emplace_back(name + ".x", Integer{value.x, expr::kUnsigned});
  };
  const Dim3& block = question.block;
  add_three("threadIdx",
            {thread % block.x, thread / block.x % block.y, thread / block.x / block.y});
  add_three("blockIdx", question.block_index);
  add_three("blockDim", block);
  add_three("gridDim", grid_of(question));
  list.emplace_back("warpSize", Integer{kWarpSize, expr::kInt});
  list.emplace_back("tid", Integer{thread, expr::kInt});
  list.emplace_back("lane", Integer{thread % kWarpSize, expr::kInt});
  list.emplace_back("warp", Integer{thread / kWarpSize, expr::kInt});
  if (!question.lane_indices.empty()) {
    const auto entry = question.lane_indices.find(thread % kWarpSize);
    const std::uint64_t index = entry == question.lane_indices.end() ? 0 : entry->second;
    list.emplace_back("i", Integer{static_cast<std::int64_t>(index), expr::kSize});
  }
  return list;
}

const Unknown* ParsedCode::unknown_in(const Expression& expression) const {
  if (expression.kind == Expression::Kind::Variable) {
    const Value& value = values[static_cast<std::size_t>(expression.number)];
    return value.unknown && !value.is_unset ? &*value.unknown : nullptr;
  }
  const Unknown* first = nullptr;
  for (const Expression& operand : expression.operands) {
    const Unknown* found = unknown_in(operand);
    if (found != nullptr && found->is_mistake()) {
      return found;
    }
    first = first != nullptr ? first : found;
  }
  return first;
}

std::string ParsedCode::cause_of(const Unknown& unknown) const {
  constexpr std::size_t kLongestInitials = 3;
  const std::string_view name = unknown.span.text();
  const auto with_advice = [&](std::string_view what, const std::vector<std::string>& known,
                               const std::string& example) {
    const std::string start = fmt::format("unknown {} {}", what, quote(name));
    for (const Unknown& declaration : unread) {
      if (has_token(declaration.span.text(), name)) {
        return start + "; the declaration that has it could not be read: " + declaration.cause;
      }
    }
    const bool is_word = std::all_of(name.begin(), name.end(), is_word_character);
    return start + (name.size() > kLongestInitials ? did_you_mean(name, known) : "") +
           (is_word ? "; declare it first, as in " + quote(example) : "");
  };
  std::vector<std::string> array_names;
  for (const Array& array : arrays) {
    array_names.emplace_back(array.name.text());
  }
  switch (unknown.kind) {
    case Unknown::Kind::Name:
      return with_advice("name", names, fmt::format("int {} = 4;", name));
    case Unknown::Kind::Array:
      return with_advice("array", array_names, fmt::format("float {}[32][32];", name));
    case Unknown::Kind::Type:
    case Unknown::Kind::OfUnknownType:
      return with_advice("type", types.names(), fmt::format("using {} = float;", name));
    default:
      return quote(name) + " " + unknown.cause;
  }
}

std::vector<std::size_t> ParsedCode::needed_by(
    const std::vector<const Expression*>& expressions) const {
  std::vector<bool> used(values.size());
  for (const Expression* expression : expressions) {
    mark_values(*expression, used);
  }
  std::vector<std::size_t> needed;
  for (std::size_t place = values.size(); place-- > 0;) {
    if (used[place] && !values[place].unknown) {
      mark_values(values[place].formula, used);
      needed.push_back(place);
    }
  }
  std::reverse(needed.begin(), needed.end());
  return needed;
}

ThreadValues::ThreadValues(const ParsedCode& code, const AccessQuestion& question,
                           const std::vector<std::size_t>& needed, unsigned thread)
    : code_(code), needed_(needed), name_(fmt::format("lane {}", thread % kWarpSize)) {
  if (warp_count(question) > 1) {
    name_ += fmt::format(" of warp {}", thread / kWarpSize);
  }
  const auto built_in = built_in_variables(question, thread);
  for (const std::size_t place : needed) {
    try {
      const Value& value = code.values[place];
      results_.push_back({place < built_in.size() ? built_in[place].second
                                                  : evaluate(value.formula).as(value.type)});
    } catch (const InputError&) {
      results_.push_back({{}, std::current_exception()});
    }
  }
}

Integer ThreadValues::evaluate(const Expression& expression) const {
  const auto lookup = [this](std::size_t place) {
    if (const std::optional<Unknown>& unknown = code_.values[place].unknown) {
      code_.fail(*unknown);
    }
    const Result& result =
        results_[std::lower_bound(needed_.begin(), needed_.end(), place) - needed_.begin()];
    if (result.fault) {
      std::rethrow_exception(result.fault);
    }
    return result.integer;
  };
  return expression.evaluate(lookup, name_);
}

std::optional<bool> ThreadValues::truth_of(const Expression& condition) const {
  const std::vector<Expression>& sides = condition.operands;
  if (condition.symbol == "&&" || condition.symbol == "||") {
    const bool decisive = condition.symbol == "||";
    const std::optional<bool> left = truth_of(sides[0]);
    const std::optional<bool> right = left == decisive ? left : truth_of(sides[1]);
    return right == decisive || left ? right : std::nullopt;
  }
  // The parser writes !x as 0 == x.
  if (condition.symbol == "==" && sides[0].kind == Expression::Kind::Number &&
      sides[0].number == 0) {
    const std::optional<bool> inner = truth_of(sides[1]);
    return inner ? std::optional(!*inner) : std::nullopt;
  }
  return code_.unknown_in(condition) != nullptr ? std::nullopt
                                                : std::optional(evaluate(condition).value != 0);
}

bool ThreadValues::surely_takes(const Path& path) const {
  return std::all_of(path.begin(), path.end(), [this](const Guard& guard) {
    return truth_of(code_.conditions[guard.condition]) == guard.holds;
  });
}

}  // namespace gpusim::explain
