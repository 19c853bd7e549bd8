// Which policies each role can have, with the keys and the counters that they have in that role.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "policy/choices.hpp"
#include "policy/table.hpp"

namespace gpusim::policy {

/// A policy in one role.
struct Option {
  const Row* row = nullptr;
  // Where its own start, among those of the catalogue.
  std::size_t first_parameter = 0;
  std::size_t first_counter = 0;
};

struct RoleEntry {
  std::string_view key;
  std::string_view description;
  std::vector<Option> options;  ///< The built-in one is first.
};

/// A parameter or a counter, under its full name.
template <typename Declaration>
struct Declared {
  std::string key;
  Declaration declaration;
};

struct Catalogue {
  EnumArray<Role, RoleEntry> roles;
  std::vector<Declared<Parameter>> parameters;  ///< In the order of Choices::parameters.
  std::vector<Declared<CounterName>> counters;  ///< In the order of Site::counts.
};

const Catalogue& catalogue();

/// Null for a role's built-in policy.
std::unique_ptr<Policy> make_policy(Role role, const Choices& choices, Site site);

/// The same, as the interface of the role.
template <typename Interface>
std::unique_ptr<Interface> make(Role role, const Choices& choices, const Site& site) {
  return std::unique_ptr<Interface>(
      static_cast<Interface*>(make_policy(role, choices, site).release()));
}

}  // namespace gpusim::policy
