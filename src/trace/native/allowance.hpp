#pragma once

#include <cstdint>
#include <string>

#include "base/file.hpp"

namespace gpusim {

/// The memory that a file's records may take, which bounds what a small file can make us allocate.
/// Memory is paid for before it is taken, and nothing is paid back, so this bounds the time too.
class Allowance {
 public:
  explicit Allowance(const File& file);

  const std::string& file_name() const { return file_.name(); }
  std::uint64_t spent() const { return spent_; }
  /// Throws InputError if there is not room for `count` more items.
  void spend(std::uint64_t count, std::uint64_t item_bytes);

 private:
  const File& file_;
  std::uint64_t limit_;
  std::uint64_t spent_ = 0;
};

}  // namespace gpusim
