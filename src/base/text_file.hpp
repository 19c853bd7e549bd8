#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <streambuf>
#include <string>

#include "base/file.hpp"

namespace gpusim {

/// A user's file or pipe as UTF-8 with no byte-order mark, in bounded memory. It may be compressed
/// with gzip, bzip2, xz or zstd, and encoded as UTF-16 or UTF-32. Any other bytes pass unchanged.
///
/// Reading throws InputError, which a std::istream would swallow: call sgetn() or sbumpc().
class TextFile final : public std::streambuf {
 public:
  explicit TextFile(File file);
  TextFile(const TextFile&) = delete;
  TextFile& operator=(const TextFile&) = delete;
  ~TextFile() override;

  const File& file() const { return file_; }

 private:
  class Decoder;

  int_type underflow() override;

  File file_;
  std::unique_ptr<Decoder> decoder_;
};

/// The text of a TextFile, or its first `most_bytes` if it is longer.
std::string read_text_file(const std::filesystem::path& path, std::size_t most_bytes);

}  // namespace gpusim
