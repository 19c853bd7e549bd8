#include "trace/native/bytes.hpp"

#include <fmt/core.h>
#include <zstd.h>

#include <memory>
#include <new>

#include "base/fuzzing.hpp"
#include "gpusim/error.hpp"

namespace gpusim {

constexpr std::uint64_t kLeastBudget = std::uint64_t{kIsFuzzing ? 1 : 256} << 20;
constexpr std::uint64_t kBudgetPerFileByte = 64;

void fail_damaged(const std::string& file, std::string_view cause) {
  throw InputError(fmt::format("{}: the trace is damaged: {}", file, cause));
}

void append_number(ByteBuffer& bytes, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) {
    bytes.push_back(static_cast<std::uint8_t>(value | 0x80));
  }
  bytes.push_back(static_cast<std::uint8_t>(value));
}

std::uint64_t ByteReader::number() {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const std::uint64_t byte = bytes(1).front();
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) {
      return value;
    }
  }
  fail("a number is too long");
}

ByteView ByteReader::bytes(std::uint64_t count) {
  if (count > rest_.size()) {
    fail("a record runs past the end of its section");
  }
  const ByteView taken = rest_.first(count);
  rest_ = rest_.subspan(count);
  return taken;
}

MemoryBudget::MemoryBudget(const File& file)
    : file_(file), limit_(kLeastBudget + kBudgetPerFileByte * file.size()) {}

void MemoryBudget::spend(std::uint64_t count, std::uint64_t item_bytes) {
  if (count > (limit_ - spent_) / item_bytes) {
    throw InputError(fmt::format(
        "{}: the trace is damaged or too large: its names, events or code take over {} MiB",
        file_.name(), limit_ >> 20));
  }
  spent_ += count * item_bytes;
}

// A zstd context takes longer to make than a small kernel takes to read, so each thread keeps one.

void compress(ByteView raw, int level, ByteBuffer& packed, ByteView context) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> zstd(ZSTD_createCCtx(),
                                                                               ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_checksumFlag, 1);
  ZSTD_CCtx_refPrefix(zstd.get(), context.data(), context.size());
  packed.resize(ZSTD_compressBound(raw.size()));
  const std::size_t size =
      ZSTD_compress2(zstd.get(), packed.data(), packed.size(), raw.data(), raw.size());
  if (ZSTD_isError(size) != 0) {
    throw std::bad_alloc();
  }
  packed.resize(size);
}

std::uint64_t unpacked_size(ByteView packed, std::size_t limit, const std::string& file) {
  // The codes for an unknown size and for an error are above any limit.
  const std::uint64_t claimed = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (claimed > limit) {
    fail_damaged(file, "a compressed frame has a bad header or is too large");
  }
  return claimed;
}

void decompress(ByteView packed, std::size_t limit, const std::string& file, ByteBuffer& raw,
                ByteView context) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> zstd(ZSTD_createDCtx(),
                                                                               ZSTD_freeDCtx);
  raw.resize(unpacked_size(packed, limit, file));
  ZSTD_DCtx_refPrefix(zstd.get(), context.data(), context.size());
  const std::size_t size =
      ZSTD_decompressDCtx(zstd.get(), raw.data(), raw.size(), packed.data(), packed.size());
  if (size != raw.size()) {
    fail_damaged(file, "a compressed frame fails its checksum");
  }
}

}  // namespace gpusim
