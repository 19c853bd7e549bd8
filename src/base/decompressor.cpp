#include "base/decompressor.hpp"

#include <archive.h>
#include <fmt/core.h>
#include <lzma.h>

#include <algorithm>
#include <cstring>

#include "base/fuzzing.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim {
namespace {

constexpr std::size_t kPackedBlockBytes = std::size_t{128} << 10;
constexpr std::uint64_t kLargestAtAnyRatio = std::uint64_t{kIsFuzzing ? 1 : 256} << 20;
/// Deflate cannot pass 1,032, so a gzip bomb would never reach the usual limit.
constexpr std::uint64_t kMostGzipRatio = 400;

/// How a gzip member ends.
struct GzipTrailer {
  std::uint32_t checksum = 0;
  std::uint32_t size = 0;
};

}  // namespace

void check_packing_ratio(const File& file, std::string_view packer, std::uint64_t packed,
                         std::uint64_t unpacked, std::uint64_t most_ratio) {
  if (unpacked > kLargestAtAnyRatio && unpacked / most_ratio > packed) {
    throw InputError(fmt::format(
        "{}: {} of {} unpack to {}, over {} times as many; if that is meant, unpack it first",
        file.name(), count_of(packed, "byte"), packer, with_thousands(unpacked),
        with_thousands(most_ratio)));
  }
}

Decompressor::Decompressor(File& file)
    : file_(file),
      packed_(kPackedBlockBytes, '\0'),
      archive_(archive_read_new(), archive_read_free) {
  if (!archive_) {
    throw std::bad_alloc();
  }
  for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                             archive_read_support_filter_xz, archive_read_support_filter_zstd,
                             archive_read_support_format_raw, archive_read_support_format_empty}) {
    support(archive_.get());
  }
  const auto read = [](archive*, void* client, const void** bytes) -> la_ssize_t {
    auto& self = *static_cast<Decompressor*>(client);
    *bytes = self.packed_.data();
    const std::size_t count = self.read_packed();
    return self.read_error_ ? ARCHIVE_FATAL : static_cast<la_ssize_t>(count);
  };
  if (archive_read_open(archive_.get(), this, nullptr, read, nullptr) != ARCHIVE_OK) {
    fail();
  }
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(archive_.get(), &entry);
  if (status != ARCHIVE_OK && status != ARCHIVE_EOF) {
    fail();
  }
  ended_ = status == ARCHIVE_EOF;
  is_gzip_ = archive_filter_code(archive_.get(), 0) == ARCHIVE_FILTER_GZIP;
}

std::string_view Decompressor::next() {
  const std::string_view bytes = next_unchecked();
  if (is_gzip_) {
    checksum_ = lzma_crc32(bytes_of(bytes).data(), bytes.size(), checksum_);
    if (ended_) {
      check_gzip_trailer();
    }
  }
  // Decompressing is many times quicker than parsing, so a bomb is found sooner by running ahead.
  if (!looked_ahead_ && is_packed_suspiciously() && file_.seekable()) {
    looked_ahead_ = true;
    for (Decompressor scout(file_); !scout.next_unchecked().empty();) {
      scout.refuse_bomb();
      if (scout.unpacked_bytes_ > unpacked_bytes_ && !scout.is_packed_suspiciously()) {
        break;
      }
    }
  }
  refuse_bomb();
  return bytes;
}

std::string_view Decompressor::next_unchecked() {
  const void* bytes = nullptr;
  std::size_t size = 0;
  for (la_int64_t offset = 0; !ended_ && size == 0;) {
    const int status = archive_read_data_block(archive_.get(), &bytes, &size, &offset);
    if (status != ARCHIVE_OK && status != ARCHIVE_EOF) {
      fail();
    }
    ended_ = status == ARCHIVE_EOF;
  }
  unpacked_bytes_ += size;
  return {static_cast<const char*>(bytes), size};
}

/// libarchive calls this, and no exception may pass through C.
std::size_t Decompressor::read_packed() noexcept {
  try {
    const std::span room(reinterpret_cast<std::uint8_t*>(packed_.data()), packed_.size());
    const std::size_t count =
        file_.seekable() ? file_.read_at(packed_bytes_, room) : file_.read_next(room);
    packed_bytes_ += count;
    trailer_.append(packed_, count - std::min(count, sizeof(GzipTrailer)),
                    std::min(count, sizeof(GzipTrailer)));
    trailer_.erase(0, trailer_.size() - std::min(trailer_.size(), sizeof(GzipTrailer)));
    return count;
  } catch (...) {
    read_error_ = std::current_exception();
    return 0;
  }
}

bool Decompressor::is_packed_suspiciously() const {
  const auto packed = static_cast<std::uint64_t>(archive_filter_bytes(archive_.get(), -1));
  return unpacked_bytes_ / (is_gzip_ ? kMostGzipRatio : kMostPackingRatio) > packed;
}

void Decompressor::refuse_bomb() const {
  check_packing_ratio(file_, archive_filter_name(archive_.get(), 0),
                      archive_filter_bytes(archive_.get(), -1), unpacked_bytes_,
                      is_gzip_ ? kMostGzipRatio : kMostPackingRatio);
}

/// libarchive verifies the checksums of the other formats, but skips gzip's. A trailer with another
/// size is that of the last of several members, whose bounds libarchive does not tell.
void Decompressor::check_gzip_trailer() const {
  GzipTrailer trailer;
  std::memcpy(static_cast<void*>(&trailer), trailer_.data(), trailer_.size());
  if (trailer.size == static_cast<std::uint32_t>(unpacked_bytes_) &&
      trailer.checksum != checksum_) {
    throw InputError(file_.name() + ": the compressed file is damaged: its checksum is wrong");
  }
}

void Decompressor::fail() const {
  if (read_error_) {
    std::rethrow_exception(read_error_);
  }
  const char* const cause = archive_error_string(archive_.get());
  throw InputError(fmt::format("{}: the compressed file is cut off or damaged{}{}", file_.name(),
                               cause != nullptr ? ": " : "", cause != nullptr ? cause : ""));
}

}  // namespace gpusim
