#include "trace/import/tracez.hpp"

#include <fmt/core.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "base/decompressor.hpp"
#include "base/fuzzing.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "trace/native/bytes.hpp"

namespace gpusim {
namespace {

/// A chunk has 2,048 lines, and that of a TMA copy lists every element.
constexpr std::uint64_t kMostChunkBytes = std::uint64_t{kIsFuzzing ? 1 : 512} << 20;

[[noreturn]] void fail_tracez(const File& file, std::string_view cause) {
  throw InputError(
      fmt::format("{}: the .tracez file is cut off or damaged: {}", file.name(), cause));
}

/// Reads on from a place in the file.
class FileCursor {
 public:
  FileCursor(const File& file, std::uint64_t offset) : file_(&file), offset_(offset) {}

  template <typename Value>
  Value take() {
    std::array<std::uint8_t, sizeof(Value)> bytes{};
    fill(bytes);
    return std::bit_cast<Value>(bytes);
  }

  /// `count` is checked first, since it comes from the file.
  void take_bytes(std::uint64_t count, ByteBuffer& bytes) {
    require_room(count);
    bytes.resize(count);
    fill(bytes);
  }

  void skip(std::uint64_t count) { offset_ += count; }
  std::uint64_t offset() const { return offset_; }

 private:
  void require_room(std::uint64_t count) const {
    if (offset_ > size_ || count > size_ - offset_) {
      fail_tracez(*file_, "a part of it lies past its end");
    }
  }

  void fill(std::span<std::uint8_t> bytes) {
    require_room(bytes.size());
    offset_ += file_->read_at(offset_, bytes);
  }

  const File* file_;
  std::uint64_t offset_;
  std::uint64_t size_ = file_->size();
};

class TracezUnpacker final : public std::streambuf {
 public:
  TracezUnpacker(const File& file, std::string_view header)
      : file_(file),
        text_(std::string(header) + "\n"),
        index_(file, 0),
        chunks_(file, header.size() + 1) {
    const auto dictionary_bytes = chunks_.take<std::array<std::uint32_t, 2>>().front();
    chunks_.take_bytes(dictionary_bytes, packed_);
    if (ZSTD_isError(ZSTD_DCtx_loadDictionary(zstd_.get(), packed_.data(), packed_.size())) != 0) {
      fail_tracez(file, "its dictionary cannot be read");
    }
    index_.skip(FileCursor(file, file.size() - sizeof(std::uint64_t)).take<std::uint64_t>());
    if (index_.offset() < chunks_.offset()) {
      fail_tracez(file, "it does not end with the place of its index");
    }
    blocks_left_ = index_.take<std::uint32_t>();
    offer_text();
  }

 private:
  int_type underflow() override {
    if (!make_more_text()) {
      return traits_type::eof();
    }
    offer_text();
    return traits_type::to_int_type(text_.front());
  }

  void offer_text() { setg(text_.data(), text_.data(), text_.data() + text_.size()); }

  bool make_more_text() {
    if (chunks_left_ > 0) {
      unpack_chunk();
    } else if (next_warp_ < warp_count_) {
      begin_warp();
    } else if (std::exchange(in_block_, false)) {
      text_ = "\n#END_TB\n";
    } else if (blocks_left_ > 0) {
      begin_block();
    } else {
      return false;
    }
    return true;
  }

  void begin_block() {
    const auto it = index_.take<std::array<std::uint32_t, 11>>();
    text_ = fmt::format(
        "\n#BEGIN_TB\n\nthread block = {},{},{}\ncluster id = {},{},{}\ncluster cta = {},{},{}\n"
        "cluster rank = {}\n",
        it[0], it[1], it[2], it[3], it[4], it[5], it[6], it[7], it[8], it[9]);
    warp_count_ = it.back();
    next_warp_ = 0;
    in_block_ = true;
    --blocks_left_;
  }

  /// The index and the warp's own part both start with its counts of lines and of chunks.
  void begin_warp() {
    const auto counts = index_.take<std::array<std::uint32_t, 2>>();
    warp_offset_ = index_.take<std::uint64_t>();
    chunks_left_ = counts[1];
    index_.skip(std::uint64_t{chunks_left_} * sizeof(std::uint32_t));
    chunks_.skip(warp_offset_ + sizeof counts - chunks_.offset());
    text_ = fmt::format("\nwarp = {}\ninsts = {}\n", next_warp_++, counts[0]);
  }

  void unpack_chunk() {
    --chunks_left_;
    chunks_.take_bytes(chunks_.take<std::uint32_t>(), packed_);
    // The codes for an unknown size and for an error are above any limit.
    const std::uint64_t size = ZSTD_getFrameContentSize(packed_.data(), packed_.size());
    packed_bytes_ += packed_.size();
    if (size > kMostChunkBytes || packed_bytes_ > file_.size()) {
      fail_tracez(file_, fmt::format("the warp at byte {} has a bad chunk", warp_offset_));
    }
    check_packing_ratio(file_, "zstd", packed_bytes_, unpacked_bytes_ += size);
    text_.resize(size);
    if (ZSTD_decompressDCtx(zstd_.get(), text_.data(), size, packed_.data(), packed_.size()) !=
        size) {
      fail_tracez(file_, fmt::format("the warp at byte {} cannot be unpacked", warp_offset_));
    }
    text_ += text_.ends_with('\n') ? "" : "\n";
  }

  const File& file_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> zstd_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::string text_;
  ByteBuffer packed_;
  FileCursor index_;
  FileCursor chunks_;
  std::uint32_t blocks_left_ = 0;
  bool in_block_ = false;
  std::uint32_t warp_count_ = 0;
  std::uint32_t next_warp_ = 0;
  std::uint64_t warp_offset_ = 0;
  std::uint32_t chunks_left_ = 0;
  std::uint64_t packed_bytes_ = 0;
  std::uint64_t unpacked_bytes_ = 0;
};

}  // namespace

bool is_tracez(std::string_view start) {
  if (!start.starts_with('-') || start.find('\0') == std::string_view::npos) {
    return false;
  }
  return std::ranges::all_of(split(start.substr(0, start.find('\0')), '\n'), [](auto line) {
    return line.empty() || line.starts_with('-') || (line.starts_with('#') && line != "#BEGIN_TB");
  });
}

std::unique_ptr<std::streambuf> open_tracez(const File& file, std::string_view start) {
  if (!file.seekable()) {
    throw InputError(file.name() +
                     ": a .tracez file has its index at its end, so it cannot be "
                     "read from a pipe; give its path");
  }
  return std::make_unique<TracezUnpacker>(file, start.substr(0, start.find('\0')));
}

}  // namespace gpusim
