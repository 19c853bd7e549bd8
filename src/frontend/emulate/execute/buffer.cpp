#include "emulate/execute/buffer.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::ptx {

void Buffer::resize(Word new_size) {
  // Unlike a vector's, these pages cost nothing until they are written.
  data.reset(static_cast<std::uint8_t*>(std::calloc(new_size / 4 + 1, 4)), std::free);
  if (!data) {
    throw std::bad_alloc();
  }
  size = new_size;
}

std::string was_freed(const std::string& where) {
  return where.empty() ? "was freed" : "was freed at " + where;
}

void refuse_size(const std::string& name, Word size, Word used, Word room) {
  throw InputError(fmt::format("there is no room for the {} of {}: {} of {} are left",
                               count_of(size, "byte"), quote(name), with_thousands(room - used),
                               with_thousands(room)));
}

void refuse_count(const std::string& name, std::size_t most) {
  throw InputError(fmt::format("there is no room for {}: one kind of memory holds {} at most",
                               quote(name), count_of(most, "buffer")));
}

}  // namespace gpusim::ptx
