#include "explain/preprocessor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "base/text.hpp"
#include "expression/parser.hpp"
#include "gpusim/error.hpp"

namespace gpusim::explain {
namespace {

using expr::Span;
using expr::Tokens;

constexpr std::size_t kLongestCode = 256 << 10;

const std::map<std::string_view, std::string_view> kPredefined = {
    {"__CUDACC__", "1"}, {"__CUDA_ARCH__", "900"}, {"__cplusplus", "201703"}, {"true", "1"}};

struct Macro {
  std::optional<std::vector<std::string_view>> parameters;
  std::string_view body;
};

/// Takes the "(a, b)" after a macro's name, and gives the text of each.
std::vector<std::string_view> take_arguments(Tokens& tokens) {
  std::vector<std::string_view> arguments;
  const Span opening = tokens.take();
  std::size_t start = tokens.peek().begin;
  std::size_t end = start;
  for (int depth = 1; depth > 0;) {
    if (tokens.done()) {
      opening.fail("this '(' is never closed");
    }
    const Span token = tokens.take();
    depth += (token.text() == "(" ? 1 : 0) - (token.text() == ")" ? 1 : 0);
    if (depth == 0 || (depth == 1 && token.text() == ",")) {
      arguments.push_back(token.code.substr(start, end - start));
      start = end = tokens.peek().begin;
    } else {
      end = token.end;
    }
  }
  return arguments;
}

/// Takes the tokens up to the end of a directive's line, and gives their text.
std::string_view take_rest_of_line(Tokens& tokens, const Span& previous) {
  const Span first = tokens.peek();
  std::size_t end = previous.end;
  while (!tokens.done() && first.code.find('\n', end) > tokens.peek().begin) {
    end = tokens.take().end;
  }
  return end == previous.end ? "" : first.code.substr(first.begin, end - first.begin);
}

class Preprocessor {
 public:
  explicit Preprocessor(std::vector<std::string>& definitions) : definitions_(definitions) {
    for (const std::string& definition : definitions) {
      given_.emplace(Tokens(definition).peek().text());
    }
    constants_ = given_;
  }

  std::string run(std::string_view code) {
    std::string result;
    std::size_t start = 0;
    const auto copy_up_to = [&](std::size_t end) {
      result += is_active() ? expand(code.substr(start, end - start)) : "";
    };
    for (Tokens tokens(code); !tokens.done();) {
      if (const Span token = tokens.take(); token.text() == "#") {
        copy_up_to(token.begin);
        directive(take_rest_of_line(tokens, token));
        start = tokens.since(token).end;
      }
    }
    copy_up_to(code.size());
    return result;
  }

 private:
  /// One #if and its alternatives.
  struct Group {
    bool is_active = false;
    bool is_settled = false;  ///< No later alternative can be taken.
  };

  bool is_active() const { return groups_.empty() || groups_.back().is_active; }
  bool is_defined(std::string_view name) const {
    return macros_.contains(name) || constants_.contains(name) || kPredefined.contains(name);
  }

  void directive(std::string_view line) {
    Tokens tokens(line);
    const std::string_view word = tokens.take().text();
    if (word.starts_with("if")) {
      groups_.push_back({.is_settled = !is_active()});
    }
    if (contains_word("if ifdef ifndef elif else", word) && !groups_.empty()) {
      Group& group = groups_.back();
      group.is_active = !group.is_settled && (word == "else" || holds(word, tokens));
      group.is_settled = group.is_settled || group.is_active;
    } else if (word == "endif" && !groups_.empty()) {
      groups_.pop_back();
    } else if (word == "define" && is_active()) {
      define(tokens);
    } else if (word == "undef" && is_active()) {
      const std::string name(tokens.take_name().text());
      macros_.erase(name);
      constants_.erase(name);
    }
  }

  bool holds(std::string_view word, Tokens& tokens) {
    if (word == "ifdef" || word == "ifndef") {
      return is_defined(tokens.take_name().text()) == (word == "ifdef");
    }
    const bool truth = value_of(tokens, 0).value != 0;
    tokens.expect_end();
    return truth;
  }

  /// Parses the condition of an #if, in which every operand is a number.
  class ConditionParser final : public expr::Parser {
   public:
    ConditionParser(Tokens& tokens, Preprocessor& macros) : Parser(tokens), macros_(macros) {}

   private:
    expr::Expression operand(unsigned depth) override {
      if (tokens().take_if("defined")) {
        const bool has_parenthesis = tokens().take_if("(");
        const expr::Expression truth =
            number({macros_.is_defined(tokens().take_name().text()) ? 1 : 0});
        return has_parenthesis ? closed(truth) : truth;
      }
      if (const auto literal = expr::parse_literal(tokens().peek().text())) {
        tokens().take();
        return number(*literal);
      }
      Tokens body(macros_.body_of(tokens().take_name().text()));
      return number(macros_.value_of(body, depth));
    }

    Preprocessor& macros_;
  };

  expr::Integer value_of(Tokens& tokens, unsigned depth) {
    count_work(tokens.rest().size() + definitions_.size());
    return ConditionParser(tokens, *this).expression(depth).evaluate({}, "#if");
  }

  /// What a name stands for in an #if.
  std::string_view body_of(std::string_view name) const {
    if (const auto macro = macros_.find(name); macro != macros_.end()) {
      return macro->second.body;
    }
    for (const std::string_view definition : definitions_) {
      if (Tokens(definition).at(name) && constants_.contains(name)) {
        return definition.substr(definition.find('=') + 1);
      }
    }
    const auto predefined = kPredefined.find(name);
    return predefined == kPredefined.end() ? "0" : predefined->second;
  }

  void define(Tokens& tokens) {
    const Span name = tokens.take_name();
    Macro macro;
    if (tokens.at("(") && tokens.peek().begin == name.end) {
      macro.parameters = take_arguments(tokens);
    }
    macro.body = tokens.rest();
    if (given_.contains(name.text())) {
      return;
    }
    const bool is_first = seen_.emplace(name.text()).second;
    if (is_first && !macro.parameters && is_constant(macro.body)) {
      constants_.emplace(name.text());
      definitions_.push_back(fmt::format("{}={}", name.text(), macro.body));
    } else {
      constants_.erase(std::string(name.text()));
      macros_[std::string(name.text())] = macro;
    }
  }

  /// One number, or arithmetic on constants in one pair of parentheses: any other text could mean
  /// something else where it is pasted.
  bool is_constant(std::string_view body) const {
    int depth = 0;
    bool wants_operand = true;
    for (Tokens tokens(body); !tokens.done();) {
      const std::string_view token = tokens.take().text();
      const bool is_operand = expr::parse_literal(token) || constants_.contains(token);
      const bool fits = wants_operand ? is_operand || token == "("
                                      : contains_word(") + - * / % << >> & ^ |", token);
      depth += (token == "(" ? 1 : 0) - (token == ")" ? 1 : 0);
      if (!fits || depth < 0 || (depth == 0 && !tokens.done())) {
        return false;
      }
      wants_operand = !is_operand && token != ")";
    }
    return depth == 0 && !wants_operand;
  }

  void count_work(std::size_t bytes) {
    constexpr std::size_t kMostWork = 16 * kLongestCode;
    constexpr std::size_t kDeepest = 64;
    work_ += bytes + 1;
    if (work_ > kMostWork || depth_ > kDeepest) {
      throw InputError("the code's macros expand to too much, or are nested too deeply");
    }
  }

  std::string expand(std::string_view text) {
    count_work(text.size());
    std::string result;
    std::size_t copied = 0;
    for (Tokens tokens(text); !tokens.done();) {
      const Span name = tokens.take();
      const auto macro = macros_.find(name.text());
      if (macro == macros_.end() || expanding_.contains(name.text()) ||
          (macro->second.parameters && !tokens.at("("))) {
        continue;
      }
      ++depth_;
      const std::string body = macro->second.parameters
                                   ? substitute(macro->second, name, take_arguments(tokens))
                                   : std::string(macro->second.body);
      expanding_.insert(macro->first);
      result.append(text.substr(copied, name.begin - copied));
      // Two signs must not join into another operator.
      result += body.starts_with('-') || body.starts_with('+') ? " " : "";
      result += expand(body);
      expanding_.erase(macro->first);
      --depth_;
      copied = tokens.since(name).end;
    }
    return result.append(text.substr(copied));
  }

  std::string substitute(const Macro& macro, const Span& name,
                         std::vector<std::string_view> arguments) {
    std::vector<std::string_view> parameters = macro.parameters.value_or(arguments);
    if (parameters.back() == "..." && arguments.size() + 1 >= parameters.size()) {
      parameters.back() = "__VA_ARGS__";
      const std::string_view last = arguments.back();
      arguments.resize(parameters.size(), last.substr(last.size()));
      const char* const first = arguments.back().data();
      arguments.back() = {first, static_cast<std::size_t>(last.data() + last.size() - first)};
    }
    if (arguments.size() != parameters.size()) {
      name.fail(quote(name.text()) + " takes " + count_of(parameters.size(), "argument"));
    }
    std::string result;
    std::size_t copied = 0;
    for (Tokens tokens(macro.body); !tokens.done();) {
      const Span token = tokens.take();
      const auto found = std::find(parameters.begin(), parameters.end(), token.text());
      const bool pastes = token.text() == "#" && tokens.take_if("#");
      if (pastes) {
        result.append(trim(macro.body.substr(copied, token.begin - copied)));
        copied = tokens.peek().begin;
      } else if (token.text() == "#" && tokens.at_name()) {
        result.append(macro.body.substr(copied, token.begin - copied)).append("\"\"");
        copied = tokens.take().end;
      } else if (found != parameters.end()) {
        result.append(macro.body.substr(copied, token.begin - copied));
        result += expand(arguments[found - parameters.begin()]);
        copied = token.end;
      }
    }
    return result.append(macro.body.substr(copied));
  }

  using Names = std::set<std::string, std::less<>>;

  std::vector<std::string>& definitions_;
  Names given_;
  Names constants_;
  Names seen_;
  Names expanding_;
  std::map<std::string, Macro, std::less<>> macros_;
  std::vector<Group> groups_;
  std::size_t work_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace

std::string preprocess(const std::string& code, std::vector<std::string>& definitions) {
  std::string result = code;
  if (code.size() <= kLongestCode && code.find_first_of("#\r\\\xc2") != std::string::npos) {
    const std::string lines = replace_all(replace_all(code, "\r\n", "\n"), "\r", "\n");
    result =
        Preprocessor(definitions).run(replace_all(replace_all(lines, "\\\n", " "), "\u00a0", " "));
  }
  if (result.size() > kLongestCode) {
    throw InputError(
        fmt::format("the code is over {} KiB; give only a part of it", kLongestCode >> 10));
  }
  return result;
}

}  // namespace gpusim::explain
