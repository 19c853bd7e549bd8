#include "isa/ptx/module.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/text.hpp"

namespace gpusim::ptx {
namespace {

constexpr Word kMostVariableBytes = Word{1} << 35;

/// Reads a name, with its sizes and initial values, and gives it the type of `like`.
Declaration read_declarator(Cursor& cursor, Declaration like) {
  Declaration declaration{.space = like.space,
                          .name = cursor.name(),
                          .type = like.type,
                          .bytes = like.type.bytes(),
                          .alignment = like.alignment};
  if (cursor.accept("<")) {
    declaration.range = cursor.count();
    cursor.expect(">");
  }
  while (cursor.accept("[")) {
    declaration.is_array = true;
    declaration.is_unsized = cursor.peek() == "]";
    const Word count = declaration.is_unsized ? 0 : cursor.literal({});
    if (count > kMostVariableBytes / std::max<Word>(declaration.bytes, 1)) {
      cursor.fail(fmt::format("{} is too large", quote(declaration.name)));
    }
    declaration.bytes *= count;
    cursor.expect("]");
  }
  if (cursor.accept("=")) {
    declaration.initial = cursor.peek() == "{" ? cursor.braces() : cursor.up_to(";");
  }
  return declaration;
}

/// Reads up to and including the first name.
Declaration read_declaration(Cursor& cursor) {
  Declaration declaration{.space = cursor.next()};
  bool describes_pointee = false;
  while (cursor.peek().starts_with('.')) {
    const std::string_view word = cursor.next();
    if (word == ".align") {
      const std::uint32_t alignment = cursor.count();
      if (!std::has_single_bit(alignment) || alignment > 4096) {
        cursor.fail(fmt::format("'{}' is no alignment", alignment));
      }
      declaration.alignment = describes_pointee ? declaration.alignment : alignment;
    } else if (word == ".attribute") {
      cursor.up_to(")");
      cursor.next();
    } else if (word == ".v2" || word == ".v4") {
      cursor.fail(fmt::format("variables declared with {} are not supported", quote(word)));
    }
    if (word == ".b128" && declaration.space == ".reg") {
      declaration.type = {Type::Kind::Bits, 128};
    }
    describes_pointee = describes_pointee || word == ".ptr";
    declaration.type = parse_type(word.substr(1)).value_or(declaration.type);
  }
  declaration.alignment = std::max(declaration.alignment, declaration.type.bytes());
  return read_declarator(cursor, declaration);
}

std::vector<Declaration> read_parameters(Cursor& cursor) {
  std::vector<Declaration> parameters;
  if (cursor.accept("(") && !cursor.accept(")")) {
    do {
      parameters.push_back(read_declaration(cursor));
    } while (cursor.accept(","));
    cursor.expect(")");
  }
  return parameters;
}

void read_tuning_directive(Cursor& cursor, Routine& routine) {
  const std::string_view directive = cursor.next();
  if (directive == ".pragma") {
    cursor.skip_statement();
    return;
  }
  Dim3 shape;
  for (std::uint32_t* size : {&shape.x, &shape.y, &shape.z}) {
    *size = cursor.at_number() ? cursor.count() : 1;
    cursor.accept(",");
  }
  const Word product = shape.volume();
  if (directive == ".reqntid") {
    routine.required_threads = shape;
  }
  if (directive == ".maxntid" || directive == ".reqntid") {
    routine.most_threads = product;
  } else if (directive == ".minnctapersm") {
    routine.least_blocks = product;
  } else if (directive == ".reqnctapercluster") {
    routine.required_cluster = shape;
  } else if (directive == ".maxnreg") {
    routine.most_registers = product;
  }
}

/// Compilers write the bytes of a path that are not ASCII in octal.
std::string unquoted(std::string_view text) {
  std::string result;
  for (std::size_t place = 1; place + 1 < text.size(); ++place) {
    const bool escaped = text[place] == '\\';
    place += escaped ? 1 : 0;
    if (escaped && is_digit(text[place]) && place + 3 < text.size()) {
      const auto digit = [&](std::size_t ahead) { return text[place + ahead] - '0'; };
      result += static_cast<char>(digit(0) * 64 + digit(1) * 8 + digit(2));
      place += 2;
    } else {
      result += text[place];
    }
  }
  return result;
}

}  // namespace

void read_variables(Cursor& cursor, const std::function<void(const Declaration&)>& declare) {
  const Declaration first = read_declaration(cursor);
  declare(first);
  while (cursor.accept(",")) {
    declare(read_declarator(cursor, first));
  }
  cursor.expect(";");
}

Module::Module(std::string ptx, std::string name)
    : text(std::move(ptx)), file(std::move(name)), tokens_(tokenize(text, file)) {
  Cursor cursor(tokens_, file);
  if (cursor.peek() != ".version") {
    cursor.fail(fmt::format("PTX starts with '.version', not {}", quote(cursor.peek())));
  }
  while (!cursor.at_end()) {
    const std::string_view word = cursor.peek();
    if (word == ".entry" || word == ".func") {
      read_routine(cursor);
    } else if (word == ".global" || word == ".const" || word == ".shared") {
      read_variables(cursor, [this](const Declaration& each) { variables[each.name] = each; });
    } else {
      read_directive(cursor);
    }
  }
}

unsigned Module::architecture() const {
  unsigned number = 0;
  for (const char letter : target) {
    number = is_digit(letter) ? 10 * number + (letter - '0') : number;
  }
  return number;
}

void Module::read_directive(Cursor& cursor) {
  const std::string_view word = cursor.next();
  if (word == ".version") {
    cursor.next();
  } else if (word == ".target") {
    target = cursor.name();
    while (cursor.accept(",")) {
      cursor.name();
    }
  } else if (word == ".address_size") {
    if (const std::uint32_t bits = cursor.count(); bits != 64) {
      cursor.fail(fmt::format("addresses of '{}' bits are not supported, only of 64", bits));
    }
  } else if (word == ".file") {
    std::string& path = source_files[cursor.count()];
    path = unquoted(cursor.next());
    if (cursor.peek().starts_with('"')) {  // That was its folder.
      const std::string name = unquoted(cursor.next());
      path = name.starts_with('/') ? name : path + '/' + name;
    }
    cursor.skip_line();
  } else if (word == ".section") {
    cursor.next();
    cursor.braces();
  } else if (word == ".pragma" || word == ".alias") {
    cursor.skip_statement();
  } else if (word != ".visible" && word != ".extern" && word != ".weak" && word != ".common") {
    cursor.fail(fmt::format("expected a directive, not {}", quote(word)));
  }
}

void Module::read_routine(Cursor& cursor) {
  Routine routine{.is_kernel = cursor.next() == ".entry"};
  routine.results = read_parameters(cursor);
  routine.name = cursor.name();
  routine.parameters = read_parameters(cursor);
  while (cursor.peek().starts_with('.')) {
    read_tuning_directive(cursor, routine);
  }
  if (cursor.accept(";")) {
    routines.try_emplace(routine.name, routine);
  } else {
    routine.body = cursor.braces();
    routines[routine.name] = routine;
  }
}

}  // namespace gpusim::ptx
