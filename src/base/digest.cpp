#include "base/digest.hpp"

#define XXH_INLINE_ALL
#include <fmt/core.h>
#include <xxhash.h>

namespace gpusim {

std::string digest_of(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string digest_of(const File& file) {
  std::string piece(std::size_t{1} << 20, '\0');
  const std::span bytes(reinterpret_cast<std::uint8_t*>(piece.data()), piece.size());
  std::string digests;
  for (std::uint64_t offset = 0; offset < file.size(); offset += piece.size()) {
    digests += digest_of({piece.data(), file.read_at(offset, bytes)});
  }
  return digest_of(digests);
}

std::uint64_t hash_of(std::span<const std::byte> bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

bool is_digest(std::string_view text) {
  // Version 0.1 wrote its digests as UUIDs, which have four hyphens more.
  return (text.size() == 32 || text.size() == 36) &&
         text.find_first_not_of("0123456789abcdef-") == std::string_view::npos;
}

}  // namespace gpusim
