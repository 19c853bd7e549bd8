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
constexpr std::size_t kLongestLine = std::size_t{4} << 20;

}  // namespace

LineReader::LineReader(File file)
    : file_(std::move(file)), text_(&file_), buffer_(kBufferBytes + kSlack, '\0') {
  refill();
  if (is_tracez(peek())) {
    tracez_ = open_tracez(file_.file(), peek());
    text_ = tracez_.get();
    end_ = 0;
    ended_ = false;
    refill();
  }
  // Old Macs end lines with a lone CR.
  if (peek().find('\n') == std::string_view::npos) {
    lone_returns_ = true;
    std::ranges::replace(buffer_, '\r', '\n');
  }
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
  const std::span room(&buffer_[end_], buffer_.size() - kSlack - end_);
  const auto count = static_cast<std::size_t>(text_->sgetn(room.data(), std::ssize(room)));
  if (lone_returns_) {
    std::ranges::replace(room.first(count), '\r', '\n');
  }
  end_ += count;
  ended_ = count < room.size();
  return count > 0;
}

}  // namespace gpusim
