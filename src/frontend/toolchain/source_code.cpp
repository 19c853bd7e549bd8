#include "toolchain/source_code.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"

namespace gpusim::toolchain {
namespace {

using Tokens = std::span<const SourceToken>;

bool is_one_of(const SourceToken& token, std::string_view words) {
  return contains_word(words, token.text);
}

bool ends_statement(const SourceToken& token) {
  return is_one_of(token, "; { }");
}

bool is_allocator(std::string_view name) {
  return name.starts_with("cudaMalloc") || name.starts_with("cuMemAlloc") ||
         contains_word("cudaHostAlloc cuMemHostAlloc cuArrayCreate cuArray3DCreate DeviceAllocate",
                       name);
}

/// The place of the bracket that closes the one at `open`, or the size if there is none.
std::size_t closing(Tokens tokens, std::size_t open) {
  const std::string_view opener = tokens[open].text;
  const std::string_view closer = opener == "("   ? ")"
                                  : opener == "{" ? "}"
                                  : opener == "[" ? "]"
                                                  : ">";
  int depth = 0;
  for (std::size_t place = open; place < tokens.size(); ++place) {
    depth += static_cast<int>(tokens[place] == opener) - static_cast<int>(tokens[place] == closer);
    if (depth == 0) {
      return place;
    }
    if (opener == "<" && ends_statement(tokens[place])) {
      break;
    }
  }
  return tokens.size();
}

/// Takes the casts, parentheses and signs off "(void**)&(d_a)".
Tokens bare(Tokens tokens) {
  while (tokens.size() > 1) {
    if (is_one_of(tokens[0], "& *")) {
      tokens = tokens.subspan(1);
    } else if (tokens[0] == "this" && tokens[1] == "->") {
      tokens = tokens.subspan(2);
    } else if (tokens[0].text.ends_with("_cast") && tokens[1] == "<") {
      tokens = tokens.subspan(std::min(closing(tokens, 1) + 1, tokens.size()));
    } else if (const std::size_t end = tokens[0] == "(" ? closing(tokens, 0) : tokens.size();
               end + 1 == tokens.size()) {
      tokens = tokens.subspan(1, end - 1);
    } else if (end < tokens.size() && !is_one_of(tokens[end + 1], ". -> [")) {
      tokens = tokens.subspan(end + 1);
    } else {
      break;
    }
  }
  return tokens;
}

std::string text_of(Tokens tokens) {
  std::string text;
  for (const SourceToken& token : tokens) {
    text += token.text;
  }
  return text;
}

/// The variable, with its members and subscripts, that ends just before `end`.
Tokens variable_before(Tokens tokens, std::size_t end) {
  std::size_t start = end;
  for (int depth = 0; start > 0 && !ends_statement(tokens[start - 1]);) {
    const SourceToken& token = tokens[--start];
    depth += static_cast<int>(token == "]") - static_cast<int>(token == "[");
    if (depth == 0 && token.is_name() && (start == 0 || !is_one_of(tokens[start - 1], ". ->"))) {
      return tokens.subspan(start, end - start);
    }
  }
  return {};
}

bool declares(Tokens tokens, std::string_view name) {
  const auto first = std::ranges::find(tokens, name, &SourceToken::text);
  return first != tokens.begin() && first != tokens.end() &&
         (is_one_of(*(first - 1), "* >") ||
          ((first - 1)->is_name() && !is_one_of(*(first - 1), "return else")));
}

bool returns(Tokens body, std::string_view name) {
  for (auto token = body.begin(); token != body.end(); ++token) {
    if (*token == "return") {
      const Tokens value = bare({token + 1, std::find_if(token + 1, body.end(), ends_statement)});
      if (value.size() == 1 && value[0] == name) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

std::optional<std::size_t> SourceCode::parenthesis_after(std::size_t name) const {
  std::size_t place = name + 1;
  if (place < tokens_.size() && tokens_[place] == "<") {
    place = closing(tokens_, place) + 1;
  }
  const bool is_call = tokens_[name].is_name() && place < tokens_.size() && tokens_[place] == "(";
  return is_call ? std::optional(place) : std::nullopt;
}

/// Compilers give a statement of several lines any one of them.
std::vector<SourceCode::Call> SourceCode::calls_on(std::uint32_t line,
                                                   const auto& is_wanted) const {
  std::size_t statement =
      std::ranges::lower_bound(tokens_, line, {}, &SourceToken::line) - tokens_.begin();
  while (statement > 0 && !ends_statement(tokens_[statement - 1])) {
    --statement;
  }
  std::vector<Call> calls;
  bool has_choice = false;
  for (std::size_t place = statement; place < tokens_.size() && tokens_[statement].line <= line;
       ++place) {
    if (ends_statement(tokens_[place])) {
      statement = place + 1;
    } else if (const auto open = parenthesis_after(place); open && is_wanted(tokens_[place].text)) {
      calls.push_back({statement, place, *open});
    }
    has_choice = has_choice || is_one_of(tokens_[place], "else ? case");
    if (statement == tokens_.size()) {
      break;
    }
  }
  const auto is_elsewhere = [&](const Call& call) { return tokens_[call.name].line != line; };
  if (!std::ranges::all_of(calls, is_elsewhere)) {
    std::erase_if(calls, is_elsewhere);
  }
  // Their order tells calls on one line apart only if all of them are made.
  return has_choice && calls.size() > 1 ? std::vector<Call>(1, {0, 0, tokens_.size()}) : calls;
}

std::vector<Tokens> SourceCode::arguments_at(std::size_t open) const {
  std::vector<Tokens> arguments;
  const std::size_t end = open < tokens_.size() ? closing(tokens_, open) : 0;
  for (std::size_t start = open + 1, place = start; place <= end && place < tokens_.size();
       ++place) {
    if (place == end || tokens_[place] == ",") {
      arguments.push_back(Tokens(tokens_).subspan(start, place - start));
      start = place + 1;
    } else if (is_one_of(tokens_[place], "( [ {") ||
               (tokens_[place] == "<" && closing(tokens_, place) < end)) {
      place = closing(tokens_, place);
    }
  }
  return arguments;
}

/// Here `statement` is the brace that opens the function's body.
std::optional<SourceCode::Call> SourceCode::function_around(std::size_t place) const {
  for (std::size_t next = 0; next < place; ++next) {
    const std::optional<std::size_t> open = parenthesis_after(next);
    if (open && !tokens_[next].text.starts_with("__") &&
        !is_one_of(tokens_[next], "template decltype")) {
      const auto end = std::find_if(tokens_.begin() + std::min(closing(tokens_, *open), place),
                                    tokens_.end(), ends_statement);
      const std::size_t brace = end - tokens_.begin();
      if (brace >= place) {
        break;
      }
      const std::size_t last = *end == "{" ? closing(tokens_, brace) : brace;
      if (last > place) {
        return Call{brace, next, *open};
      }
      next = last;
    }
  }
  return std::nullopt;
}

std::optional<Handover> SourceCode::handover_of(Tokens expression, std::size_t place) const {
  const std::optional<Call> function = function_around(place);
  if (!function || expression.empty() || tokens_[function->name] == "main") {
    return std::nullopt;
  }
  const std::string_view root = expression[0].text;
  std::string part = text_of(expression.subspan(1));
  Handover handover{std::string(tokens_[function->name].text), Handover::By::Argument, 0,
                    part.starts_with("->") ? "." + part.substr(2) : part};
  for (const Tokens parameter : arguments_at(function->open)) {
    if (std::ranges::count(parameter, root, &SourceToken::text) > 0) {
      return handover;
    }
    ++handover.argument;
  }
  const Tokens body =
      Tokens(tokens_).first(closing(tokens_, function->statement)).subspan(function->statement);
  if (returns(body, root)) {
    handover.by = Handover::By::Result;
    return handover;
  }
  if (declares(body, root)) {
    return std::nullopt;
  }
  // A member, or a global. An object with one allocation lends it its name.
  const auto allocations = std::ranges::count_if(body, is_allocator, &SourceToken::text);
  return Handover{handover.function, Handover::By::Object, 0,
                  allocations > 1 ? "." + text_of(expression) : ""};
}

Destination SourceCode::destination(Tokens expression, std::size_t place,
                                    const std::string& part) const {
  expression = bare(expression);
  if (expression.empty() || is_digit(expression[0].text[0])) {
    return {};
  }
  Destination found{text_of(expression) + part, handover_of(expression, place)};
  if (found.handover) {
    found.handover->part += part;
  }
  return found;
}

Tokens SourceCode::assigned_by(const Call& call) const {
  for (std::size_t place = call.name; place > call.statement + 1; --place) {
    if (tokens_[place - 1] == "=") {
      return is_one_of(tokens_[place - 2], "= !") ? Tokens() : variable_before(tokens_, place - 1);
    }
  }
  return {};
}

Destination SourceCode::result_of(const Call& call, const std::string& part) const {
  const std::optional<Call> function =
      tokens_[call.statement] == "return" ? function_around(call.name) : std::nullopt;
  if (function) {
    return {"", Handover{std::string(tokens_[function->name].text), Handover::By::Result, 0, part}};
  }
  return destination(assigned_by(call), call.name, part);
}

/// The variables of declarations such as "Buffer<int> a(n), b = c".
std::vector<Destination> SourceCode::declared_on(std::uint32_t line, const auto& is_type) const {
  std::vector<Destination> found;
  bool in_declaration = false;
  for (std::size_t place = 0; place + 2 < tokens_.size() && tokens_[place].line <= line; ++place) {
    const bool starts = is_type(tokens_[place].text);
    if (starts || (in_declaration && tokens_[place] == ",")) {
      place = tokens_[place + 1] == "<" ? closing(tokens_, place + 1) : place;
      in_declaration = place + 2 < tokens_.size() && tokens_[place + 1].is_name();
      if (in_declaration && tokens_[place + 1].line == line &&
          is_one_of(tokens_[place + 2], "( { =")) {
        found.push_back(destination(Tokens(tokens_).subspan(place + 1, 1), place));
      }
    } else if (in_declaration && is_one_of(tokens_[place], "( {") && tokens_[place - 1].is_name()) {
      place = closing(tokens_, place);
    } else if (ends_statement(tokens_[place])) {
      in_declaration = false;
    }
  }
  return found;
}

std::vector<Destination> SourceCode::allocations_at(std::uint32_t line) const {
  const auto first_argument = [this](const Call& call) {
    const std::vector<Tokens> arguments = arguments_at(call.open);
    return arguments.empty() ? Destination{} : destination(arguments[0], call.name);
  };
  std::vector<Destination> found = transformed(calls_on(line, is_allocator), first_argument);
  if (found.empty()) {
    found = declared_on(line, [](std::string_view name) {
      return contains_word("device_vector universal_vector", name);
    });
  }
  for (const char* method : {"resize", "reserve"}) {
    found = found.empty() ? calls_at(line, {method, Handover::By::Object}) : found;
  }
  for (const char* function : {"device_malloc", "device_new", "device_vector"}) {
    found = found.empty() ? calls_at(line, {function, Handover::By::Result}) : found;
  }
  // The program's own macro, such as ALLOCATE(d_a, n), or a function with no line table.
  const auto may_allocate = [](std::string_view name) {
    return contains_ignoring_case(name, "alloc");
  };
  for (const Call& call : found.empty() ? calls_on(line, may_allocate) : std::vector<Call>()) {
    found.push_back(assigned_by(call).empty() ? first_argument(call) : result_of(call));
  }
  return found;
}

std::vector<Destination> SourceCode::calls_at(std::uint32_t line, const Handover& callee) const {
  const auto is_callee = [&callee](std::string_view name) { return name == callee.function; };
  std::vector<Destination> found;
  if (callee.by == Handover::By::Object) {
    for (const Destination& object : declared_on(line, is_callee)) {
      found.push_back(
          {object.name + callee.part, callee.part.empty() ? object.handover : std::nullopt});
    }
  }
  for (const Call& call : found.empty() ? calls_on(line, is_callee) : std::vector<Call>()) {
    const std::vector<Tokens> arguments = arguments_at(call.open);
    if (callee.by == Handover::By::Result) {
      found.push_back(result_of(call, callee.part));
    } else if (callee.by == Handover::By::Argument && callee.argument < arguments.size()) {
      found.push_back(destination(arguments[callee.argument], call.name, callee.part));
    } else if (callee.by == Handover::By::Object && call.name > 0 &&
               is_one_of(tokens_[call.name - 1], ". ->")) {
      found.push_back(destination(variable_before(tokens_, call.name - 1), call.name, callee.part));
    } else {
      found.emplace_back();
    }
  }
  return found;
}

}  // namespace gpusim::toolchain
