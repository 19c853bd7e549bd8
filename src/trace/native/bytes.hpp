#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.hpp"

namespace gpusim {

using ByteBuffer = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

/// Throws the InputError for a native trace that breaks its format.
[[noreturn, gnu::noinline]] void fail_damaged(const std::string& file, std::string_view cause);

void append_number(ByteBuffer& bytes, std::uint64_t value);

inline void append_bytes(ByteBuffer& bytes, ByteView more) {
  bytes.insert(bytes.end(), more.begin(), more.end());
}

/// The little-endian bytes of a number, or of a packed struct.
template <typename Value>
std::array<std::uint8_t, sizeof(Value)> fixed_bytes(Value value) {
  return std::bit_cast<std::array<std::uint8_t, sizeof(Value)>>(value);
}

/// Reads untrusted bytes; going past their end is an InputError.
class ByteReader {
 public:
  ByteReader(ByteView bytes, const std::string& file) : rest_(bytes), file_(&file) {}

  bool empty() const { return rest_.empty(); }
  std::uint64_t number();
  ByteView bytes(std::uint64_t count);
  [[noreturn]] void fail(std::string_view cause) const { fail_damaged(*file_, cause); }

 private:
  ByteView rest_;
  const std::string* file_;
};

/// The memory that a file's records may take, which bounds what a small file can make us allocate.
/// Memory is counted before it is allocated, and is never given back, so this bounds the time too.
class MemoryBudget {
 public:
  explicit MemoryBudget(const File& file);

  const File& file() const { return file_; }
  std::uint64_t spent() const { return spent_; }
  /// Throws InputError if there is not room for `count` more items.
  void spend(std::uint64_t count, std::uint64_t item_bytes);

 private:
  const File& file_;
  std::uint64_t limit_;
  std::uint64_t spent_ = 0;
};

/// Makes `packed` one checksummed zstd frame. It may refer to `context`, which the reader must
/// have.
void compress(ByteView raw, int level, ByteBuffer& packed, ByteView context = {});
/// The content size in a frame's header; more than `limit` bytes is an InputError.
std::uint64_t unpacked_size(ByteView packed, std::size_t limit, const std::string& file);
/// The reverse of compress(); a frame that is damaged or holds more than `limit` bytes is an
/// InputError.
void decompress(ByteView packed, std::size_t limit, const std::string& file, ByteBuffer& raw,
                ByteView context = {});

}  // namespace gpusim
