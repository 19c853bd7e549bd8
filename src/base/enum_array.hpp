#pragma once

#include <array>
#include <cstddef>

namespace gpusim {

/// Specialise this beside an enum that counts from 0 to make it usable as an index.
template <typename Key>
inline constexpr auto kLastValue = nullptr;

template <typename Key>
inline constexpr std::size_t kValueCount = static_cast<std::size_t>(kLastValue<Key>) + 1;

template <typename Key>
constexpr std::array<Key, kValueCount<Key>> enum_values() {
  std::array<Key, kValueCount<Key>> values{};
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] = static_cast<Key>(index);
  }
  return values;
}

/// An array indexed by an enum.
template <typename Key, typename Value>
struct EnumArray {
  std::array<Value, kValueCount<Key>> values{};

  constexpr Value& operator[](Key key) { return values[static_cast<std::size_t>(key)]; }
  constexpr const Value& operator[](Key key) const { return values[static_cast<std::size_t>(key)]; }
};

}  // namespace gpusim
