#include "base/text_file.hpp"

#include <fmt/core.h>
#include <rapidjson/encodedstream.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/decompressor.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim {
namespace {

constexpr std::size_t kDecodedBlockBytes = std::size_t{64} << 10;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): RapidJSON's names for a stream's members.
/// A file's decompressed bytes, as RapidJSON takes them.
struct EncodedBytes {
  using Ch = char;

  explicit EncodedBytes(File& file) : blocks(file), block(blocks.next()) {
    block.copy(start.data(), start.size());
  }

  const char* Peek4() const { return start.data(); }
  char Take() {
    block = block.empty() ? blocks.next() : block;
    if (block.empty()) {
      ++past_end;
      return '\0';
    }
    ++taken;
    return std::exchange(block, block.substr(1)).front();
  }

  Decompressor blocks;
  std::string_view block;
  std::array<char, 4> start{' ', ' ', ' ', ' '};
  std::uint64_t taken = 0;
  unsigned past_end = 0;
};

struct DecodedBytes {
  using Ch = char;

  void Put(char byte) { text += byte; }

  std::string text;
};
// NOLINTEND(readability-identifier-naming)

/// RapidJSON's AutoUTFInputStream recognises the encoding. Unlike ICU or iconv, it needs no data
/// files or versioned library, which a static gpusim could not count on.
class TextFile::Decoder {
 public:
  explicit Decoder(File& file) : file_(file), bytes_(file), units_(bytes_) {}

  /// The next UTF-8, which lasts until the next call; none at the end.
  std::string_view next() { return units_.GetType() == rapidjson::kUTF8 ? pass_on() : transcode(); }

 private:
  /// UTF-8 is not validated, so a comment in Latin-1 does no harm.
  std::string_view pass_on() {
    // The stream has read one unit ahead.
    if (!std::exchange(started_, true) && bytes_.past_end == 0) {
      return decoded_.text = static_cast<char>(units_.Peek());
    }
    return bytes_.block.empty() ? bytes_.blocks.next() : std::exchange(bytes_.block, {});
  }

  std::string_view transcode() {
    using ToUtf8 = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
    const unsigned unit_bytes = units_.GetType() >= rapidjson::kUTF32LE ? 4 : 2;
    decoded_.text.clear();
    while (bytes_.past_end == 0 && decoded_.text.size() < kDecodedBlockBytes) {
      if (!ToUtf8::Transcode(units_, decoded_)) {
        fail(unit_bytes, "has an invalid character before");
      }
    }
    if (bytes_.past_end % unit_bytes != 0) {
      fail(unit_bytes, "is cut off at");
    }
    return decoded_.text;
  }

  [[noreturn]] void fail(unsigned unit_bytes, std::string_view cause) const {
    throw InputError(fmt::format("{}: the file starts as UTF-{} text, but {} byte {}", file_.name(),
                                 8 * unit_bytes, cause, with_thousands(bytes_.taken)));
  }

  const File& file_;
  EncodedBytes bytes_;
  rapidjson::AutoUTFInputStream<unsigned, EncodedBytes> units_;
  DecodedBytes decoded_;
  bool started_ = false;
};

TextFile::TextFile(File file)
    : file_(std::move(file)), decoder_(std::make_unique<Decoder>(file_)) {}

TextFile::~TextFile() = default;

TextFile::int_type TextFile::underflow() {
  const std::string_view text = decoder_->next();
  // Nothing is put back, so the bytes are never written.
  char* const start = const_cast<char*>(text.data());
  setg(start, start, start + text.size());
  return text.empty() ? traits_type::eof() : traits_type::to_int_type(text.front());
}

std::string read_text_file(const std::filesystem::path& path, std::size_t most_bytes) {
  TextFile file(File::open(path));
  std::string text;
  while (text.size() < most_bytes && file.sgetc() != EOF) {
    const std::size_t size = text.size();
    text.resize(std::min(most_bytes, size + static_cast<std::size_t>(file.in_avail())));
    file.sgetn(&text[size], static_cast<std::streamsize>(text.size() - size));
  }
  return text;
}

}  // namespace gpusim
