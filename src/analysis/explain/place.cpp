#include "explain/place.hpp"

#include <fmt/core.h>

#include "base/suggest.hpp"
#include "base/text.hpp"

namespace gpusim::explain {

std::int64_t array_bytes(const Type& element, const std::vector<std::int64_t>& extents,
                         std::size_t first) {
  std::int64_t bytes = element.bytes;
  for (std::size_t place = first; place < extents.size() && bytes != 0; ++place) {
    bytes = extents[place] > kAddressLimit / bytes ? kAddressLimit : bytes * extents[place];
  }
  return bytes;
}

std::vector<std::int64_t> extents_of(const std::vector<Dimension>& dimensions) {
  std::vector<std::int64_t> extents;
  extents.reserve(dimensions.size());
  for (const Dimension& dimension : dimensions) {
    extents.push_back(dimension.extent);
  }
  return extents;
}

std::int64_t Place::bytes(std::size_t subscripts) const {
  return array_bytes(*type, extents, subscripts);
}

void Place::add_step(const Expression& index, std::int64_t stride, std::int64_t extent) {
  constexpr std::size_t kMostSteps = 64;
  if (steps.size() == kMostSteps) {
    index.span.fail(fmt::format("an address has over {} terms", kMostSteps));
  }
  steps.push_back({index, stride, extent});
}

void Place::subscript(const Expression& index) {
  // After a cast or an '&', "[0]" is only a way to write '*'.
  const bool is_own =
      is_plain && !is_recast && member == nullptr && (extents.front() != 0 || steps.empty());
  if (is_own || index.kind != Expression::Kind::Number || index.number != 0) {
    is_plain = is_own;
    add_step(index, bytes(1), extents.front());
  }
  extents.erase(extents.begin());
}

void Place::dereference() {
  extents.erase(extents.begin());
}

void Place::advance(const Expression& index, bool backwards) {
  is_plain = false;
  add_step(index, backwards ? -bytes(1) : bytes(1), 0);
  extents.front() = 0;
}

void Place::select(const Span& name) {
  std::vector<std::string> names;
  for (const Member& each : type->members) {
    if (each.name == name.text()) {
      member = &each;
      offset += each.offset;
      type = each.type;
      extents = each.extents;
      return;
    }
    names.push_back(each.name);
  }
  if (!unknown) {
    name.fail(quote(type->name) + " has no member " + quote(name.text()) +
              did_you_mean(name.text(), names));
  }
}

}  // namespace gpusim::explain
