#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpusim {

using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

/// Throws the InputError for a native trace that breaks its format.
[[noreturn, gnu::noinline]] void fail_damaged(const std::string& file, std::string_view cause);

void append_number(Bytes& bytes, std::uint64_t value);

inline void append_bytes(Bytes& bytes, ByteView more) {
  bytes.insert(bytes.end(), more.begin(), more.end());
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

/// Makes `packed` one checksummed zstd frame. It may refer to `context`, which the reader must
/// have.
void compress(ByteView raw, int level, Bytes& packed, ByteView context = {});
/// What a frame says that it holds; more than `limit` bytes is an InputError.
std::uint64_t unpacked_size(ByteView packed, std::size_t limit, const std::string& file);
/// The reverse of compress(); a frame that is damaged or holds more than `limit` bytes is an
/// InputError.
void decompress(ByteView packed, std::size_t limit, const std::string& file, Bytes& raw,
                ByteView context = {});

}  // namespace gpusim
