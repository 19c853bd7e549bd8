#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <string_view>

#include "base/file.hpp"

struct archive;

namespace gpusim {

/// Gives the content of a file or a pipe, which libarchive decompresses if it is gzip, bzip2, xz or
/// zstd. Throws InputError.
class Decompressor {
 public:
  explicit Decompressor(File& file);
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;

  /// The next bytes, which last until the next call; none at the end.
  std::string_view next();

 private:
  std::string_view next_unchecked();
  std::size_t read_packed() noexcept;
  bool is_packed_suspiciously() const;
  void refuse_bomb() const;
  void check_gzip_trailer() const;
  [[noreturn]] void fail() const;

  File& file_;
  std::string packed_;
  std::uint64_t packed_bytes_ = 0;
  /// The last 8 bytes of `file_` so far.
  std::string trailer_;
  std::exception_ptr read_error_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::uint64_t unpacked_bytes_ = 0;
  std::uint32_t checksum_ = 0;
  bool is_gzip_ = false;
  bool ended_ = false;
  bool looked_ahead_ = false;
};

/// Text compresses to a few hundredths of its size; one line over and over, to a 6,800th with xz.
constexpr std::uint64_t kMostPackingRatio = 5000;

/// Refuses a decompression bomb: a file that unpacks to far more than any real input does.
void check_packing_ratio(const File& file, std::string_view packer, std::uint64_t packed,
                         std::uint64_t unpacked, std::uint64_t most_ratio = kMostPackingRatio);

}  // namespace gpusim
