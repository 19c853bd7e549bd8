#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/file.hpp"

namespace gpusim {

/// Gives a LineReader the text that a packed file stands for.
class Unpacker {
 public:
  Unpacker() = default;
  Unpacker(const Unpacker&) = delete;
  Unpacker& operator=(const Unpacker&) = delete;
  virtual ~Unpacker() = default;

  /// Fills `room`, unless the text ends first. Throws InputError.
  virtual std::size_t read(File& file, std::span<std::uint8_t> room) = 0;
};

/// Refuses a file that unpacks to far more than any trace does.
void check_packing_ratio(const File& file, std::string_view packer, std::uint64_t packed,
                         std::uint64_t unpacked);

}  // namespace gpusim
