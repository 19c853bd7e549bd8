#include "trace/line_reader.hpp"

#include <fmt/core.h>
#include <lzma.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "base/fuzzing.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "trace/import/tracez.hpp"

namespace gpusim {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kBufferBytes = std::size_t{128} << 10;
constexpr std::size_t kLongestLine = std::size_t{4} << 20;
/// Four times what the strongest preset of xz needs.
constexpr std::uint64_t kXzMemoryLimit = std::uint64_t{260} << 20;
/// Traces pack to a few hundredths of their size; one line over and over, to a 6,800th.
constexpr std::uint64_t kMostPackingRatio = 5000;
constexpr std::uint64_t kLargestAtAnyRatio = std::uint64_t{kIsFuzzing ? 1 : 256} << 20;
constexpr std::string_view kXzMagic = "\xfd\x37zXZ\0"sv;

std::span<std::uint8_t> writable(std::string& text, std::size_t from) {
  return {reinterpret_cast<std::uint8_t*>(text.data()) + from, text.size() - from};
}

/// What the indexes of an xz file say that it unpacks to; 0 if they cannot be read.
std::uint64_t claimed_size(const File& file) {
  lzma_stream stream = LZMA_STREAM_INIT;
  lzma_index* index = nullptr;
  lzma_ret status = lzma_file_info_decoder(&stream, &index, kXzMemoryLimit, file.size());
  std::array<std::uint8_t, 8192> bytes{};
  for (std::uint64_t offset = 0; status == LZMA_OK || status == LZMA_SEEK_NEEDED;) {
    offset = status == LZMA_SEEK_NEEDED ? stream.seek_pos : offset - stream.avail_in;
    stream.next_in = bytes.data();
    stream.avail_in = file.read_at(offset, bytes);
    offset += stream.avail_in;
    status = lzma_code(&stream, LZMA_RUN);
  }
  const std::uint64_t size = status == LZMA_STREAM_END ? lzma_index_uncompressed_size(index) : 0;
  lzma_index_end(index, nullptr);
  lzma_end(&stream);
  return size;
}

struct XzUnpacker final : Unpacker {
  explicit XzUnpacker(std::string_view first_bytes) : packed(first_bytes) {
    if (lzma_stream_decoder(&stream, kXzMemoryLimit, LZMA_CONCATENATED) != LZMA_OK) {
      throw std::bad_alloc();
    }
    stream.next_in = writable(packed, 0).data();
    stream.avail_in = packed.size();
  }
  ~XzUnpacker() override { lzma_end(&stream); }

  std::size_t read(File& file, std::span<std::uint8_t> room) override {
    stream.next_out = room.data();
    stream.avail_out = room.size();
    lzma_ret status = LZMA_OK;
    while (stream.avail_out > 0 && status == LZMA_OK) {
      if (stream.avail_in == 0) {
        stream.next_in = writable(packed, 0).data();
        stream.avail_in = file.read_next(writable(packed, 0));
      }
      status = lzma_code(&stream, stream.avail_in == 0 ? LZMA_FINISH : LZMA_RUN);
    }
    if (status != LZMA_OK && status != LZMA_STREAM_END) {
      throw InputError(fmt::format("{}: the xz stream {} at byte {}", file.name(),
                                   status == LZMA_BUF_ERROR ? "is cut off" : "cannot be unpacked",
                                   stream.total_in));
    }
    check_packing_ratio(file, "xz", stream.total_in, stream.total_out);
    return room.size() - stream.avail_out;
  }

  lzma_stream stream = LZMA_STREAM_INIT;
  std::string packed;
};

}  // namespace

void check_packing_ratio(const File& file, std::string_view packer, std::uint64_t packed,
                         std::uint64_t unpacked) {
  if (unpacked > kLargestAtAnyRatio && unpacked / kMostPackingRatio > packed) {
    throw InputError(fmt::format(
        "{}: {} of {} unpack to {}, over {} times as many; if that is meant, unpack it first",
        file.name(), count_of(packed, "byte"), packer, with_thousands(unpacked),
        with_thousands(kMostPackingRatio)));
  }
}

LineReader::LineReader(File file) : file_(std::move(file)), buffer_(kBufferBytes + kSlack, '\0') {
  refill();
  if (peek().starts_with(kXzMagic)) {
    if (file_.seekable()) {
      check_packing_ratio(file_, "xz", file_.size(), claimed_size(file_));
    }
    unpacker_ = std::make_unique<XzUnpacker>(peek());
  } else if (is_tracez(peek())) {
    unpacker_ = open_tracez(file_, peek());
  }
  if (unpacker_) {
    end_ = 0;
    ended_ = false;
    refill();
  }
  refuse_other_encodings();
  // Old Macs end lines with a lone CR.
  if (peek().find('\n') == std::string_view::npos) {
    lone_returns_ = true;
    std::ranges::replace(buffer_, '\r', '\n');
  }
  start_ = end_ - without_byte_order_mark(peek()).size();
}

LineReader::~LineReader() = default;

std::optional<std::string_view> LineReader::next() {
  std::size_t length = peek().find('\n');
  while (length == std::string_view::npos && refill()) {
    length = peek().find('\n');
  }
  if (start_ == end_) {
    return std::nullopt;
  }
  std::string_view line = peek().substr(0, length);
  start_ = std::min(start_ + line.size() + 1, end_);
  ++line_number_;
  // Most lines need no more than this, and are spared the call.
  line.remove_suffix(line.ends_with(' ') ? 1 : 0);
  return !line.empty() && (is_space(line.front()) || is_space(line.back())) ? trim(line) : line;
}

std::string_view LineReader::next_bytes() {
  if (start_ == end_) {
    refill();
  }
  const std::string_view bytes = peek();
  start_ = end_;
  return bytes;
}

void LineReader::fail(const std::string& cause) const {
  throw InputError(name(), std::max<std::uint64_t>(line_number_, 1), cause);
}

bool LineReader::refill() {
  if (ended_) {
    return false;
  }
  std::memmove(buffer_.data(), &buffer_[start_], end_ - start_);
  end_ -= std::exchange(start_, 0);
  if (end_ + kSlack == buffer_.size()) {
    if (end_ >= kLongestLine) {
      throw InputError(name(), line_number_ + 1, "the line is over 4 MiB long: " + quote(peek()));
    }
    buffer_.resize(2 * end_ + kSlack);
  }
  const auto room = writable(buffer_, end_).first(buffer_.size() - kSlack - end_);
  const std::size_t count = unpacker_ ? unpacker_->read(file_, room) : file_.read_next(room);
  if (lone_returns_) {
    std::ranges::replace(room.first(count), '\r', '\n');
  }
  end_ += count;
  ended_ = count < room.size();
  return count > 0;
}

void LineReader::refuse_other_encodings() const {
  constexpr auto kOthers = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"\x1f\x8b", "is packed with gzip; unpack it, or pipe it in with zcat"},
      {"\x28\xb5\x2f\xfd", "is packed with zstd; unpack it, or pipe it in with zstdcat"},
      {"BZh91AY", "is packed with bzip2; unpack it, or pipe it in with bzcat"},
      {"PK\x03\x04", "is a zip archive; unpack it"},
      {"\xff\xfe", "is in UTF-16; save it as UTF-8"},
      {"\xfe\xff", "is in UTF-16; save it as UTF-8"},
      {"\177ELF", "is a program, not a trace; record it with 'gpusim capture'"},
  });
  for (const auto& [magic, cause] : kOthers) {
    if (peek().starts_with(magic)) {
      fail(fmt::format("the file {}", cause));
    }
  }
}

}  // namespace gpusim
