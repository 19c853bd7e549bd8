#include "trace/line_reader.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "trace/import/tracez.hpp"

namespace gpusim {
namespace {

constexpr std::size_t kBufferBytes = std::size_t{128} << 10;
/// Such a reader wants only a piece of the file, and what it reads past that is wasted.
constexpr std::size_t kBufferBytesAtOffset = std::size_t{32} << 10;
constexpr std::size_t kLongestLine = std::size_t{4} << 20;

}  // namespace

LineReader::LineReader(File file)
    : decoded_(std::move(file)),
      file_(decoded_->file()),
      text_(&*decoded_),
      buffer_(kBufferBytes + kSlack, '\0') {
  refill();
  if (is_tracez(peek())) {
    tracez_ = open_tracez(file_, peek());
    text_ = tracez_.get();
    end_ = 0;
    ended_ = false;
    refill();
  }
  // Old Macs end lines with a lone CR.
  if (peek().find('\n') == std::string_view::npos) {
    lone_returns_ = true;
    std::ranges::replace(buffer_, '\r', '\n');
  } else if (!tracez_ && holds_own_bytes()) {
    text_ = nullptr;
  }
}

LineReader::LineReader(const File& file, std::uint64_t offset)
    : file_(file), buffer_(kBufferBytesAtOffset + kSlack, '\0'), buffer_offset_(offset) {}

/// Compression, a byte-order mark and any other encoding each change the first few bytes.
bool LineReader::holds_own_bytes() const {
  std::array<std::uint8_t, 64> start{};
  return file_.seekable() && file_.read_at(0, start) == start.size() &&
         std::ranges::equal(start, bytes_of(peek().substr(0, start.size())));
}

std::optional<std::string_view> LineReader::next() {
  std::size_t length = peek().find('\n');
  while (length == std::string_view::npos && refill()) {
    length = peek().find('\n');
  }
  if (start_ == end_) {
    return std::nullopt;
  }
  std::string_view line = peek().substr(0, length);
  line_offset_ = buffer_offset_ + start_;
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

bool LineReader::next_starts_with(std::string_view text) {
  if (peek().size() < text.size()) {
    refill();
  }
  return peek().starts_with(text);
}

LineReader::Bookmark LineReader::bookmark(std::uint64_t from_line) const {
  Bookmark place{.offset = buffer_offset_ + start_, .lines = line_number_ - from_line};
  place.text_size = peek().copy(place.text.data(), place.text.size());
  return place;
}

void LineReader::skip_to(const Bookmark& place) {
  std::ranges::copy(place.text, buffer_.begin());
  buffer_offset_ = place.offset;
  start_ = 0;
  end_ = place.text_size;
  ended_ = false;
  line_number_ += place.lines;
}

void LineReader::fail(const std::string& cause) const {
  throw InputError(name(), std::max<std::uint64_t>(line_number_, 1), cause);
}

bool LineReader::refill() {
  if (ended_) {
    return false;
  }
  std::memmove(buffer_.data(), &buffer_[start_], end_ - start_);
  buffer_offset_ += start_;
  end_ -= std::exchange(start_, 0);
  if (end_ + kSlack == buffer_.size()) {
    if (end_ >= kLongestLine) {
      throw InputError(name(), line_number_ + 1, "the line is over 4 MiB long: " + quote(peek()));
    }
    buffer_.resize(2 * end_ + kSlack);
  }
  const std::span room(&buffer_[end_], buffer_.size() - kSlack - end_);
  const std::size_t count =
      is_plain() ? file_.read_at(buffer_offset_ + end_,
                                 {reinterpret_cast<std::uint8_t*>(room.data()), room.size()})
                 : static_cast<std::size_t>(text_->sgetn(room.data(), std::ssize(room)));
  if (lone_returns_) {
    std::ranges::replace(room.first(count), '\r', '\n');
  }
  end_ += count;
  ended_ = count < room.size();
  return count > 0;
}

}  // namespace gpusim
