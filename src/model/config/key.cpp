#include "config/key.hpp"

#include "base/suggest.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim {

const std::vector<Key>& all_keys() {
  static GpuConfig unused;
  static const std::vector<Key> keys = keys_of(unused);
  return keys;
}

std::size_t find_key(std::string_view name) {
  const std::vector<Key>& keys = all_keys();
  for (std::size_t place = 0; place < keys.size(); ++place) {
    if (keys[place].name == name) {
      return place;
    }
  }
  std::vector<std::string> names;
  names.reserve(keys.size());
  for (const Key& key : keys) {
    names.emplace_back(key.name);
  }
  throw InputError("unknown config key " + quote(name) + did_you_mean(name, names) +
                   "; 'gpusim config keys' lists them all");
}

}  // namespace gpusim
