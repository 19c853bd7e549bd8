#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "gpusim/results.hpp"
#include "sensitivity/rewrites.hpp"

namespace gpusim::what_if {

/// One key's part in a change to a resource.
struct KeyChange {
  enum class Kind : std::uint8_t {
    Double,
    Halve,
    Grow,  ///< By the value that the key `operand` had.
    Set,   ///< To `operand`.
  };

  std::string_view key;
  Kind kind = Kind::Double;
  std::string_view operand;
};

/// A change to a resource: the keys that go together to make it.
struct Recipe {
  Recipe() = default;
  Recipe(std::string_view words, std::vector<KeyChange> changes)
      : description(words), keys(std::move(changes)) {}

  std::string_view description;
  /// The first is the change itself, and must be possible. The others are clamped to their ranges.
  std::vector<KeyChange> keys;
  /// In place of keys: how to change a launch, and that in a sentence.
  Rewrite (*rewrite)(const KernelReader&, const GpuConfig&, const KernelResult&) = nullptr;
  std::string_view change;
};

/// Something that a GPU could have more of.
struct GpuResource {
  std::string_view name;
  Recipe doubled;
  Recipe ideal;  ///< Has no keys if the resource has no ideal form.
  /// Whether more of it could matter to a kernel; always, if empty.
  std::function<bool(const KernelResult&)> used_by;
  std::string_view enabled_by;  ///< The key that switches the resource on, if there is one.
};

const std::vector<GpuResource>& gpu_resources();
/// Throws InputError if there is none of that name.
const GpuResource& resource_named(std::string_view name);

}  // namespace gpusim::what_if
