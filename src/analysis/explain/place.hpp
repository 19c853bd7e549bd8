#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "explain/types.hpp"

namespace gpusim::explain {

/// No GPU has this many bytes, and sizes stop growing here.
constexpr std::int64_t kAddressLimit = std::int64_t{1} << 56;

struct Dimension {
  std::optional<Expression> size;  ///< Absent for "[]" or a pointer.
  std::int64_t extent = 0;
};

/// Memory that the code names: an array, what a pointer points to, or a __shared__ variable.
struct Array {
  Span declaration;  ///< From its type to its last ']'.
  Span name;
  const Type* element = nullptr;
  std::vector<Dimension> dimensions;
  std::string_view space;  ///< Empty if the code does not say.
  bool is_parameter = false;
  std::optional<Unknown> unknown;  ///< Its type, its size or its address.
};

/// One term of an address.
struct Step {
  Expression index;
  std::int64_t bytes = 0;
  std::int64_t extent = 0;  ///< The index is below this, unless it is 0.
};

/// An object within an array, or a pointer to one.
struct Place {
  std::size_t array = 0;
  const Type* type = nullptr;
  /// The subscripts that it still takes; none for an object. A pointer's first is 0.
  std::vector<std::int64_t> extents;
  std::vector<Step> steps;
  std::int64_t offset = 0;  ///< Of its member.
  const Member* member = nullptr;
  bool is_plain = true;  ///< Its steps are the array's own subscripts.
  bool is_recast = false;
  std::optional<Unknown> unknown;

  bool is_pointer() const { return !extents.empty(); }
  /// The size of what is left after `subscripts` more; 0 if that has no bound.
  std::int64_t bytes(std::size_t subscripts = 0) const;

  /// These three are for a pointer: p[index], *p, and p + index or p - index.
  void subscript(const Expression& index);
  void dereference();
  void advance(const Expression& index, bool backwards);
  void take_address() { extents.insert(extents.begin(), 0); }
  /// Throws InputError if its type has no such member.
  void select(const Span& name);

 private:
  void add_step(const Expression& index, std::int64_t stride, std::int64_t extent);
};

/// The size of an array with these dimensions, from the `first`; 0 if one has no bound.
std::int64_t array_bytes(const Type& element, const std::vector<std::int64_t>& extents,
                         std::size_t first = 0);
std::vector<std::int64_t> extents_of(const std::vector<Dimension>& dimensions);

}  // namespace gpusim::explain
