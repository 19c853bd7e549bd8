#include "emulate/launch/outline.hpp"

#include <fmt/core.h>

#include <bit>

#include "base/text.hpp"

namespace gpusim::ptx {
namespace {

std::string shape_directive(std::string_view name, const std::optional<Dim3>& shape) {
  return shape ? fmt::format(" {} {}, {}, {}", name, shape->x, shape->y, shape->z) : "";
}

/// A cubin keeps the size of each parameter, but not its type.
std::string kernel_outline(const std::string& name, const sass::CubinKernel& kernel) {
  std::vector<std::string> parameters;
  for (const auto& [offset, bytes] : kernel.parameters) {
    const bool is_scalar = bytes <= 8 && std::has_single_bit(bytes);
    parameters.push_back(is_scalar ? fmt::format(".param .b{} at_{}", 8 * bytes, offset)
                                   : fmt::format(".param .b8 at_{}[{}]", offset, bytes));
  }
  return fmt::format(".entry {}({}){}{}{} {{ ret; }}\n", name, join(parameters, ", "),
                     shape_directive(".maxntid", kernel.most_threads),
                     shape_directive(".reqntid", kernel.required_threads),
                     shape_directive(".reqnctapercluster", kernel.required_cluster));
}

}  // namespace

std::string outline_of(const sass::Cubin& cubin) {
  std::string text = ".version 8.0\n.target sm_90\n.address_size 64\n";
  for (const sass::CubinSymbol& symbol : cubin.symbols()) {
    const std::string& section = cubin.sections()[symbol.section].name;
    const bool is_constant = section == ".nv.constant3";
    if (symbol.kind == sass::CubinSymbol::Kind::Kernel) {
      text += kernel_outline(symbol.name, cubin.kernel(symbol.name));
    } else if (symbol.kind == sass::CubinSymbol::Kind::Variable &&
               (is_constant || section.starts_with(".nv.global"))) {
      text += fmt::format("{} .b8 {}[{}];\n", is_constant ? ".const" : ".global", symbol.name,
                          symbol.size);
    }
  }
  return text;
}

std::vector<Buffer> shared_variables_of(const Module& module, std::string_view kernel,
                                        Word static_bytes) {
  constexpr Word kDynamicAlignment = 16;
  const auto routine = module.routines.find(kernel);
  const std::span<const Token> body = routine != module.routines.end()
                                          ? routine->second.body.value_or(std::span<const Token>())
                                          : std::span<const Token>();
  std::vector<Buffer> variables;
  std::string dynamic;
  Word end = 0;
  for (std::size_t place = 0; place < body.size(); ++place) {
    const auto named = module.variables.find(body[place].text);
    if (named != module.variables.end() && named->second.space == ".shared" &&
        named->second.is_unsized) {
      dynamic = variable_name(named->first);
    } else if (body[place].text == ".shared") {
      Cursor cursor(body.subspan(place), module.file);
      read_variables(cursor, [&](const Declaration& variable) {
        const Word start = round_up<Word>(end, variable.alignment);
        variables.push_back({variable_name(variable.name), 0, variable.bytes, start});
        end = start + variable.bytes;
      });
    }
  }
  const Word dynamic_start = round_up(static_bytes, kDynamicAlignment);
  if (round_up(end, kDynamicAlignment) != dynamic_start) {
    variables.clear();
  }
  if (!dynamic.empty()) {
    variables.push_back({dynamic, 0, UINT32_MAX, dynamic_start});
  }
  return variables;
}

}  // namespace gpusim::ptx
