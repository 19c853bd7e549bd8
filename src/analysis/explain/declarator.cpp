#include "explain/declarator.hpp"

#include <fmt/core.h>

#include "explain/cuda_expression.hpp"

namespace gpusim::explain {
namespace {

unsigned take_stars(Tokens& tokens, Declarator& declarator) {
  unsigned stars = 0;
  for (; tokens.take_if("*"); ++stars) {
    skip_qualifiers(tokens);
  }
  declarator.is_reference = tokens.take_if("&") || tokens.take_if("&&") || declarator.is_reference;
  skip_qualifiers(tokens);
  return stars;
}

void take_dimension(Tokens& tokens, Scope& scope, Declarator& declarator, unsigned depth) {
  constexpr std::size_t kMostDimensions = 16;
  if (declarator.dimensions.size() == kMostDimensions) {
    tokens.fail(fmt::format("an array has over {} dimensions", kMostDimensions));
  }
  if (declarator.dimensions.empty() && tokens.take_if("]")) {
    declarator.dimensions.emplace_back();
    return;
  }
  Expression size = take_constant(tokens, scope, depth + 1);
  tokens.expect("]");
  const Unknown* unknown = scope.code().unknown_in(size);
  const std::int64_t extent = unknown != nullptr ? 1 : scope.constant(size);
  if (extent <= 0) {
    size.span.fail(fmt::format("an array cannot have {} elements", extent));
  }
  if (unknown != nullptr && !declarator.unknown) {
    declarator.unknown = *unknown;
  }
  declarator.dimensions.push_back({std::move(size), extent});
}

}  // namespace

void Declarator::recast(Place& place) const {
  std::vector<std::int64_t> extents = extents_of(dimensions);
  const bool is_same = element == place.type && extents.size() == place.extents.size() &&
                       array_bytes(*element, extents, 1) == place.bytes(1);
  if (element->name == "auto" || (is_same && !unknown)) {
    return;
  }
  place.is_recast = true;
  place.type = element;
  place.extents = std::move(extents);
  place.unknown = place.unknown ? place.unknown : unknown;
}

Declarator take_declarator(Tokens& tokens, Scope& scope, const TypeUse& use, unsigned depth) {
  Declarator declarator{.element = use.type, .unknown = use.unknown};
  unsigned stars = take_stars(tokens, declarator);
  const bool is_nested = tokens.at("(") && (tokens.at("*", 1) || tokens.at("&", 1));
  if (is_nested) {
    tokens.take();
    declarator.is_pointer = take_stars(tokens, declarator) > 0;
    declarator.dimensions.resize(declarator.is_pointer ? 1 : 0);
  }
  if (tokens.at_name()) {
    declarator.name = tokens.take();
  }
  if (is_nested) {
    tokens.expect(")");
  }
  while (tokens.take_if("[")) {
    take_dimension(tokens, scope, declarator, depth);
  }
  if (stars > 0 && declarator.dimensions.empty()) {
    declarator.is_pointer = true;
    declarator.dimensions.emplace_back();
    --stars;
  }
  if (stars > 0) {
    declarator.element = &scope.code().types.pointer();
  }
  return declarator;
}

}  // namespace gpusim::explain
