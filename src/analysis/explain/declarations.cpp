#include "explain/declarations.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/bits.hpp"
#include "base/text.hpp"
#include "explain/thread_groups.hpp"

namespace gpusim::explain {
namespace {

using Context = Declarations::Context;

bool is_parameter(Context context) {
  return context == Context::KernelParameter || context == Context::Parameter;
}

/// Whether "struct [ALIGNMENT] [NAME] {" comes next.
bool at_structure(Tokens tokens) {
  if (!tokens.at("struct")) {
    return false;
  }
  skip_qualifiers(tokens);
  return tokens.at("{") || tokens.at("{", 1);
}

std::string_view space_in(Context context, const Declarator& declarator) {
  if (context == Context::KernelParameter) {
    return "global";
  }
  return context == Context::Function && !declarator.is_pointer ? "local" : "";
}

}  // namespace

bool Declarations::at_declaration() const {
  if (!tokens_.at_name()) {
    return false;
  }
  Tokens ahead = tokens_;
  const bool is_variable = scope_.find(ahead.peek().text()) != nullptr;
  if (!is_variable && scope_.code().types.starts(ahead)) {
    // "int(x)" is a cast, and "float (*p)[33]" a declaration.
    scope_.code().types.take(ahead);
    return !ahead.at("(") || ahead.at("*", 1) || ahead.at("&", 1);
  }
  // Two names in a row are a declaration, if perhaps of a misspelt type.
  if (is_variable) {
    return false;
  }
  scope_.code().types.take(ahead);
  if (ahead.take_if("*") || ahead.take_if("&")) {
    skip_qualifiers(ahead);
    return ahead.at_name() && (ahead.at("=", 1) || ahead.at(";", 1));
  }
  return ahead.at_name();
}

bool Declarations::take_type_definition() {
  if (at_structure(tokens_)) {
    take_structure();
  } else if (tokens_.take_if("enum")) {
    take_enumerators();
  } else if (tokens_.at("using") && tokens_.at("=", 2)) {
    tokens_.take();
    const Span name = tokens_.take_name();
    tokens_.take();
    add_alias(name, take_type());
  } else if (!tokens_.take_if("typedef")) {
    return false;
  } else if (at_structure(tokens_)) {
    Type structure = take_structure();
    const Span name = tokens_.take_name();
    structure.name = structure.name.empty() ? std::string(name.text()) : structure.name;
    scope_.code().types.add(name, std::move(structure));
  } else {
    const Declarator type = take_type();
    add_alias(type.name, type);
  }
  return true;
}

Declarator Declarations::take_type() {
  return take_declarator(tokens_, scope_, scope_.code().types.take(tokens_));
}

/// Another name for a pointer, an array or an unknown type stays unknown.
void Declarations::add_alias(const Span& name, const Declarator& type) {
  if (!name.text().empty() && !type.unknown && type.dimensions.empty()) {
    scope_.code().types.add(name, *type.element);
  }
}

Type Declarations::take_structure() {
  tokens_.expect("struct");
  Type structure{.alignment = 1};
  if (tokens_.take_if("__align__") || tokens_.take_if("alignas")) {
    constexpr std::int64_t kLargestAlignment = 4096;
    tokens_.expect("(");
    const Expression size = take_constant(tokens_, scope_);
    const std::int64_t bytes = scope_.constant(size);
    if (bytes < 1 || bytes > kLargestAlignment || (bytes & (bytes - 1)) != 0) {
      size.span.fail(fmt::format("an alignment is a power of two up to {}", kLargestAlignment));
    }
    structure.alignment = static_cast<unsigned>(bytes);
    tokens_.expect(")");
  }
  const std::optional<Span> name =
      tokens_.at("{") ? std::nullopt : std::optional(tokens_.take_name());
  if (name && scope_.code().types.starts(Tokens(name->text()))) {
    name->fail(quote(name->text()) + " is already a type");
  }
  tokens_.expect("{");
  do {
    take_members(structure);
  } while (!tokens_.take_if("}"));
  structure.bytes = round_up(structure.bytes, structure.alignment);
  if (name) {
    structure.name = name->text();
    scope_.code().types.add(*name, structure);
  }
  return structure;
}

void Declarations::take_members(Type& structure) {
  constexpr std::int64_t kLargestStructure = 1 << 20;
  const Span first = tokens_.peek();
  const Types& types = scope_.code().types;
  const TypeUse use = types.take(tokens_);
  if (const std::string_view words = tokens_.since(first).text();
      words.find("align") != std::string_view::npos || words.starts_with("static ")) {
    tokens_.since(first).fail("a member cannot be static or have an alignment of its own here");
  }
  do {
    const Declarator member = take_declarator(tokens_, scope_, use);
    if (member.name.text().empty()) {
      tokens_.expected("a name");
    }
    if (member.unknown && !member.is_pointer) {
      scope_.code().fail(*member.unknown);
    }
    const Type& type = member.is_pointer ? types.pointer() : *member.element;
    const auto extents =
        extents_of(member.is_pointer ? std::vector<Dimension>() : member.dimensions);
    const unsigned offset = round_up(structure.bytes, type.alignment);
    const std::int64_t bytes = array_bytes(type, extents);
    if (bytes == 0 || offset + bytes > kLargestStructure) {
      member.name.fail(bytes == 0 ? "a member needs a size" : "the structure is over 1 MiB");
    }
    structure.members.push_back({std::string(member.name.text()), &type, offset, extents});
    structure.bytes = offset + static_cast<unsigned>(bytes);
    structure.alignment = std::max(structure.alignment, type.alignment);
  } while (tokens_.take_if(","));
  tokens_.expect(";");
}

void Declarations::take_enumerators() {
  while (!tokens_.take_if("{")) {
    tokens_.at(":") ? tokens_.take() : tokens_.take_name();
  }
  for (std::int64_t next = 0; !tokens_.take_if("}"); ++next) {
    const Span name = tokens_.take_name();
    if (tokens_.take_if("=")) {
      next = static_cast<std::int32_t>(scope_.constant(take_constant(tokens_, scope_)));
    }
    scope_.declare(name, scope_.add_value({.number = next}), nullptr);
    tokens_.take_if(",");
  }
}

void Declarations::take_variables(Context context) {
  const Span first = tokens_.peek();
  const TypeUse use = scope_.code().types.take(tokens_);
  do {
    take_variable(use, first, context);
  } while (tokens_.take_if(","));
}

void Declarations::take_parameters(Context context) {
  tokens_.expect("(");
  while (!tokens_.take_if(")")) {
    const Span first = tokens_.peek();
    take_variable(scope_.code().types.take(tokens_), first, context);
    if (!tokens_.at(")")) {
      tokens_.expect(",");
    }
  }
}

void Declarations::take_template_parameters() {
  tokens_.expect("<");
  while (!tokens_.take_if(">")) {
    const bool is_type = tokens_.take_if("class") || tokens_.take_if("typename");
    const Declarator parameter = is_type ? Declarator{tokens_.take_name()} : take_type();
    const bool has_default = tokens_.take_if("=");
    if (has_default && is_type) {
      const Declarator type = take_type();
      if (!scope_.code().types.starts(Tokens(parameter.name.text()))) {
        add_alias(parameter.name, type);
      }
    } else if (!is_type) {
      // The default's text ends at the '>', which would otherwise be read as a comparison.
      const Span first = tokens_.peek();
      while (!tokens_.done() && !tokens_.at(",") && !tokens_.at(">")) {
        skip_brackets(tokens_);
      }
      std::optional<Evaluated> value;
      if (has_default) {
        Tokens text(first.code.substr(first.begin, tokens_.peek().begin - first.begin));
        value = {take_constant(text, scope_)};
        text.expect_end();
      }
      declare_value(parameter, value, Context::Parameter);
    }
    if (!tokens_.at(">")) {
      tokens_.expect(",");
    }
  }
}

void Declarations::take_definition() {
  const Span name = tokens_.take_name();
  tokens_.expect("=");
  if (scope_.code().types.starts(tokens_) && !tokens_.at("(", 1)) {
    add_alias(name, take_type());
  } else {
    scope_.declare(name, scope_.add_value(take_constant(tokens_, scope_)), nullptr);
  }
  tokens_.expect_end();
}

void Declarations::take_variable(const TypeUse& use, const Span& first, Context context) {
  const Declarator declarator = take_declarator(tokens_, scope_, use);
  if (declarator.name.text().empty()) {
    return is_parameter(context) ? void() : tokens_.expected("a name");
  }
  Array array{
      tokens_.since(first),
      declarator.name,
      declarator.element,
      declarator.dimensions,
      use.space.empty() || declarator.is_pointer ? space_in(context, declarator) : use.space,
      is_parameter(context)};
  skip_qualifiers(tokens_);
  const std::optional<Evaluated> initialiser = take_initialiser(declarator);
  const bool deduces_place =
      initialiser && initialiser->place &&
      (declarator.is_reference || (use.type->name == "auto" && initialiser->place->is_pointer()));
  if (!declarator.dimensions.empty() || deduces_place || (!use.space.empty() && !initialiser)) {
    declare_memory(std::move(array), declarator, initialiser);
  } else {
    if (declarator.is_reference && initialiser && !has_token(array.declaration.text(), "const")) {
      scope_.forget(without_parentheses(initialiser->value.span), "may be changed by a reference");
    }
    declare_value(declarator, initialiser, context);
  }
}

std::optional<Evaluated> Declarations::take_initialiser(const Declarator& declarator) {
  const bool has_equals = tokens_.take_if("=");
  const bool is_scalar =
      declarator.is_pointer || (declarator.dimensions.empty() && declarator.element->integer);
  if (!tokens_.at("{") && (has_equals || !tokens_.at("("))) {
    return has_equals ? std::optional(take_expression(tokens_, scope_, declarator.is_reference))
                      : std::nullopt;
  }
  if (!is_scalar || tokens_.at("}", 1) || tokens_.at(")", 1)) {
    skip_brackets(tokens_);
    return is_scalar ? std::optional(Evaluated{}) : std::nullopt;
  }
  const bool has_braces = tokens_.take().text() == "{";
  Evaluated value = take_expression(tokens_, scope_);
  tokens_.expect(has_braces ? "}" : ")");
  return value;
}

void Declarations::declare_memory(Array array, const Declarator& declarator,
                                  const std::optional<Evaluated>& initialiser) {
  if (initialiser && initialiser->place &&
      (declarator.is_reference || initialiser->place->is_pointer())) {
    Place place = *initialiser->place;
    declarator.recast(place);
    scope_.declare(declarator.name, std::move(place));
    return;
  }
  array.unknown = declarator.unknown;
  // The usual way for a template to get at dynamic shared memory is SharedMemory<T>().
  if (initialiser && contains_ignoring_case(initialiser->value.span.text(), "shared")) {
    array.space = "shared";
  }
  // A plain name or a call with no arguments gives the start of some memory, which is aligned.
  if (initialiser && (initialiser->involves_memory || !initialiser->value.operands.empty())) {
    const Unknown* cause = scope_.code().unknown_in(initialiser->value);
    array.unknown = cause != nullptr && cause->kind == Unknown::Kind::Name
                        ? Unknown{cause->span, "", Unknown::Kind::Array}
                        : Unknown{initialiser->value.span, "is an address that is not known"};
  }
  scope_.declare(declarator.name, scope_.add_array(std::move(array)));
}

void Declarations::declare_value(const Declarator& declarator,
                                 const std::optional<Evaluated>& initialiser, Context context) {
  const Span& name = declarator.name;
  const Type* type = declarator.element->name == "auto" ? nullptr : declarator.element;
  const std::optional<Expression> given = scope_.given(name.text());
  Expression value;
  if (declarator.unknown) {
    value = scope_.add_unknown({declarator.unknown->span, "", Unknown::Kind::OfUnknownType});
  } else if (type != nullptr && !type->integer) {
    value = scope_.add_unknown({name, "is a " + type->name + ", and an index is an integer"});
  } else if (given && (!initialiser || context == Context::Loop || is_parameter(context))) {
    value = scope_.add_value(*given, type);
  } else if (initialiser) {
    value = scope_.add_value(initialiser->value, type);
  } else {
    value = scope_.add_unknown(
        {name,
         fmt::format("has no value; give one, as in -D {0}=32 or #define {0} 32", name.text())},
        !is_parameter(context), type != nullptr ? *type->integer : IntegerType());
  }
  scope_.declare(name, value, type);
  if (initialiser) {
    declare_thread_group(scope_, name.text(), initialiser->value.span);
  }
}

}  // namespace gpusim::explain
