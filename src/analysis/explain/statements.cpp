// The statements of CUDA C, as far as they decide which lanes make an access and at what address.
#include <fmt/core.h>

#include "base/text.hpp"
#include "explain/declarations.hpp"
#include "gpusim/error.hpp"

namespace gpusim::explain {
namespace {

class Statements {
 public:
  Statements(std::string_view code, Scope& scope)
      : tokens_(code), scope_(scope), declarations_(tokens_, scope) {}

  /// Pasted lines may close a block that they did not open, or leave one open.
  void take_all() {
    const bool has_kernel = has_token(tokens_.rest(), "__global__");
    while (!tokens_.done()) {
      if (!tokens_.take_if("}")) {
        has_kernel ? definition() : statement();
      }
    }
  }

 private:
  using Context = Declarations::Context;

  /// A file has much C++ beside its kernels. What cannot be parsed there matters only if it is
  /// used.
  void definition() {
    constexpr std::size_t kMostUnread = 200;
    const Tokens start = tokens_;
    try {
      statement();
    } catch (const InputError& error) {
      tokens_ = start;
      skip_definition();
      if (depth_ > 1 || scope_.is_in_function() || scope_.code().unread.size() == kMostUnread ||
          has_token(tokens_.since(start.peek()).text(), "__global__")) {
        throw;
      }
      depth_ = 0;
      const std::string cause = error.what();
      scope_.code().unread.push_back(
          {tokens_.since(start.peek()), cause.substr(0, cause.find('\n'))});
    }
  }

  void statement() {
    constexpr unsigned kDeepest = 64;
    if (++depth_ > kDeepest) {
      tokens_.fail(fmt::format("the statements are nested over {} deep", kDeepest));
    }
    if (tokens_.take_if("{")) {
      scope_.in_block([this] { rest_of_block(); });
    } else if (!tokens_.done() && !control() && !passed_over() && !function()) {
      simple(scope_.is_in_function() ? Context::Function : Context::Outside);
      end_statement();
    }
    --depth_;
  }

  void rest_of_block() {
    while (!tokens_.done() && !tokens_.take_if("}")) {
      statement();
    }
  }

  void end_statement() {
    if (!tokens_.take_if(";") && !tokens_.at("}") && !tokens_.done()) {
      tokens_.expected("an operator, ';' or the end");
    }
  }

  /// A declaration, or expressions with commas between them, up to its ';'.
  void simple(Context context) {
    if (tokens_.at(";") || declarations_.take_type_definition()) {
      return;
    }
    if (declarations_.at_declaration()) {
      declarations_.take_variables(context);
      return;
    }
    do {
      const Evaluated result = take_expression(tokens_, scope_);
      if (!result.is_assignment && !scope_.is_in_function() && scope_.code().accesses.empty()) {
        scope_.code().bare_index =
            scope_.access(result.value.span, "load", {.steps = {{result.value}}});
      }
    } while (tokens_.take_if(","));
  }

  Expression condition() {
    tokens_.expect("(");
    Expression value = take_expression(tokens_, scope_).value;
    tokens_.expect(")");
    return value;
  }

  bool control() {
    const Span first = tokens_.peek();
    if (tokens_.take_if("if")) {
      tokens_.take_if("constexpr");
      scope_.in_branch(
          condition(), [this] { statement(); },
          [this] { tokens_.take_if("else") ? statement() : void(); });
    } else if (tokens_.take_if("for")) {
      scope_.in_block([&] { for_loop(first); });
    } else if (tokens_.take_if("while")) {
      scope_.in_loop(condition(), std::nullopt, [this] { statement(); });
    } else if (tokens_.take_if("do")) {
      scope_.in_loop({.number = 1, .span = first}, std::nullopt, [this] {
        statement();
        tokens_.expect("while");
        condition();
      });
    } else if (tokens_.take_if("return") || tokens_.take_if("break") ||
               tokens_.take_if("continue")) {
      if (!tokens_.at(";") && !tokens_.done()) {
        take_expression(tokens_, scope_);
      }
      scope_.leave(first.text() == "return");
      end_statement();
    } else if (contains_word("switch goto else", first.text())) {
      first.fail(quote(first.text()) + " is not followed here; give the lines of one case");
    } else {
      return false;
    }
    return true;
  }

  void for_loop(const Span& first) {
    tokens_.expect("(");
    std::optional<Span> counter;
    if (Tokens ahead = tokens_; declarations_.at_declaration()) {
      scope_.code().types.take(ahead);
      counter = ahead.at_name() && !scope_.given(ahead.peek().text()) ? ahead.peek() : counter;
    }
    simple(Context::Loop);
    tokens_.expect(";");
    const Expression test = tokens_.at(";") ? Expression{.number = 1, .span = first}
                                            : take_expression(tokens_, scope_).value;
    tokens_.expect(";");
    Tokens step = tokens_;
    while (!tokens_.done() && !tokens_.take_if(")")) {
      skip_brackets(tokens_);
    }
    scope_.in_loop(test, counter, [&] {
      statement();
      while (!step.done() && !step.at(")")) {
        take_expression(step, scope_);
        step.take_if(",");
      }
    });
  }

  /// Takes what makes no access that is explained.
  bool passed_over() {
    if (contains_word("asm __asm__", tokens_.peek().text())) {
      assembly();
    } else if ((tokens_.at("extern") && tokens_.at("{", 2)) ||
               (tokens_.at("namespace") && !tokens_.at("=", 2))) {
      skip_past("{");
    } else if (tokens_.at("namespace") || (tokens_.at("using") && !tokens_.at("=", 2)) ||
               tokens_.at("static_assert") || tokens_.at("class")) {
      skip_past(";");
    } else if (tokens_.take_if("template")) {
      templated();
    } else {
      return false;
    }
    return true;
  }

  void skip_past(std::string_view token) {
    while (!tokens_.done() && !tokens_.take_if(token)) {
      skip_brackets(tokens_);
    }
  }

  void assembly() {
    while (!tokens_.done() && !tokens_.take_if(";")) {
      const std::string_view token = tokens_.take().text();
      if ((token.starts_with("\"=") || token.starts_with("\"+")) && tokens_.at("(")) {
        scope_.forget(tokens_.peek(1), "is set by inline PTX");
      }
    }
  }

  void templated() {
    Tokens ahead = tokens_;
    if (!skip_template_arguments(ahead) || !at_device_function(ahead)) {
      tokens_ = ahead;
      skip_definition();
      return;
    }
    ++depth_;  // A fault in the parameters is then the function's own.
    scope_.in_block([this] {
      declarations_.take_template_parameters();
      statement();
    });
    --depth_;
  }

  void skip_definition() {
    while (!tokens_.done() && !tokens_.at("{") && !tokens_.at(";")) {
      skip_brackets(tokens_);
    }
    skip_brackets(tokens_);
  }

  /// Takes a function's type, if a function comes next.
  std::optional<TypeUse> take_function_type(Tokens& tokens) const {
    if (scope_.is_in_function() || !tokens.at_name() ||
        scope_.find(tokens.peek().text()) != nullptr ||
        contains_word("struct typedef enum using", tokens.peek().text())) {
      return std::nullopt;
    }
    const TypeUse use = scope_.code().types.take(tokens);
    while (tokens.take_if("*") || tokens.take_if("&")) {
      skip_qualifiers(tokens);
    }
    if (!tokens.at_name() || !tokens.at("(", 1)) {
      return std::nullopt;
    }
    Tokens after = tokens;
    after.take();
    skip_brackets(after);
    const bool is_function = after.at("{") || use.is_kernel || !use.space.empty() ||
                             (use.type->name == "void" && !use.unknown) ||
                             scope_.code().types.starts(Tokens(tokens.peek(2).text()));
    return is_function ? std::optional(use) : std::nullopt;
  }

  bool at_device_function(Tokens tokens) const {
    const std::optional<TypeUse> use = take_function_type(tokens);
    return use && (use->is_kernel || !use->space.empty());
  }

  bool function() {
    const bool is_on_device = at_device_function(tokens_);
    Tokens ahead = tokens_;
    const std::optional<TypeUse> use = take_function_type(ahead);
    if (!use) {
      return false;
    }
    tokens_ = ahead;
    if (!is_on_device) {
      skip_definition();
      return true;
    }
    scope_.in_function(tokens_.take(), [&] {
      declarations_.take_parameters(use->is_kernel ? Context::KernelParameter : Context::Parameter);
      statement();
    });
    return true;
  }

  Tokens tokens_;
  Scope& scope_;
  Declarations declarations_;
  unsigned depth_ = 0;
};

}  // namespace

void parse_cuda(const AccessQuestion& question, ParsedCode& code) {
  Scope scope(question, code);
  for (const std::string& definition : question.definitions) {
    Tokens tokens(definition);
    Declarations(tokens, scope).take_definition();
  }
  scope.end_definitions();
  Statements(question.code, scope).take_all();
}

}  // namespace gpusim::explain
