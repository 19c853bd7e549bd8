#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>
#include <unordered_map>

#include "render/json.hpp"

namespace gpusim {

/// The parts of a report that page/store.js parses only when they are shown. Equal parts are
/// written once. Many go in one element, since a browser takes long to open a page of very many.
class PageStore {
 public:
  explicit PageStore(std::ostream& out) : out_(out) {}

  /// Returns the number by which the page finds it.
  std::size_t add(const Json& data);
  /// Writes the parts that are still held. Nothing may be added afterwards.
  void finish();

  std::size_t bytes() const { return bytes_; }

 private:
  void write_batch();

  std::ostream& out_;
  std::unordered_map<std::size_t, std::size_t> numbers_;  ///< By the hash of a part's text.
  std::string batch_;
  std::size_t bytes_ = 0;
};

}  // namespace gpusim
