#include "trace/native/sections.hpp"

#include <fmt/core.h>
#include <lzma.h>

#include <algorithm>
#include <array>

#include "gpusim/error.hpp"
#include "trace/native/varint.hpp"

namespace gpusim {
namespace {

/// The kind, the size of the content, and a CRC-32 of those two.
using SectionHeader = std::array<std::uint8_t, 16>;
constexpr std::size_t kCheckedBytes = 12;
constexpr std::size_t kMaxSectionBytes = std::size_t{256} << 20;
constexpr std::size_t kSectionBufferBytes = std::size_t{1} << 20;

}  // namespace

std::uint64_t Section::content_offset() const {
  return offset + sizeof(SectionHeader);
}

std::uint64_t read_file_header(const File& file) {
  std::array<std::uint8_t, kNativeMagic.size() + sizeof kNativeVersion> header{};
  const std::size_t size = file.read_at(0, header);
  if (std::memcmp(header.data(), kNativeMagic.data(), kNativeMagic.size()) != 0) {
    throw InputError(fmt::format("{}: this is not a native trace", file.name()));
  }
  if (size < header.size()) {
    fail_damaged(file.name(), "it is cut off in its header");
  }
  const std::uint8_t* cursor = &header[kNativeMagic.size()];
  const auto version = take_fixed<std::uint32_t>(cursor);
  if (version == 0) {
    fail_damaged(file.name(), "its format version is 0");
  }
  if (version > kNativeVersion) {
    throw InputError(fmt::format(
        "{}: the trace has format version {}, but this gpusim reads version {}; get a newer gpusim",
        file.name(), version, kNativeVersion));
  }
  return header.size();
}

std::optional<Section> read_section_header(const File& file, std::uint64_t offset) {
  SectionHeader header{};
  if (offset > file.size() || file.read_at(offset, header) < header.size()) {
    return std::nullopt;
  }
  const std::uint8_t* cursor = header.data();
  Section section{.offset = offset};
  section.kind = take_fixed<SectionKind>(cursor);
  section.size = take_fixed<std::uint64_t>(cursor);
  const bool intact =
      take_fixed<std::uint32_t>(cursor) == lzma_crc32(header.data(), kCheckedBytes, 0);
  if (!intact || section.size > file.size() - section.content_offset()) {
    return std::nullopt;
  }
  return section;
}

Bytes read_section(const File& file, std::uint64_t offset, SectionKind kind, Allowance& allowance) {
  const auto section = read_section_header(file, offset);
  if (!section || section->kind != kind || section->size > kMaxSectionBytes) {
    fail_damaged(file.name(),
                 fmt::format("the section at byte {} is not what it should be", offset));
  }
  Bytes packed(section->size);
  read_exactly(file, section->content_offset(), packed);
  allowance.spend(unpacked_size(packed, kMaxSectionBytes, file.name()), 1);
  Bytes content;
  decompress(packed, kMaxSectionBytes, file.name(), content);
  return content;
}

void read_exactly(const File& file, std::uint64_t offset, std::span<std::uint8_t> bytes) {
  if (file.read_at(offset, bytes) < bytes.size()) {
    fail_damaged(file.name(), "it refers to bytes past its end");
  }
}

SectionWriter::SectionWriter(File file, int compression_level)
    : file_(std::move(file)),
      compression_level_(compression_level),
      buffer_(kNativeMagic.begin(), kNativeMagic.end()) {
  buffer_.resize(kNativeMagic.size() + sizeof kNativeVersion);
  std::uint8_t* cursor = &buffer_[kNativeMagic.size()];
  put_fixed(cursor, kNativeVersion);
  flush();
}

std::uint64_t SectionWriter::write_section(SectionKind kind, ByteView content) {
  if (content.size() > kMaxSectionBytes) {
    throw InputError("a kernel's code or index is over the limit of 256 MiB");
  }
  const std::uint64_t start = begin_section();
  write(pack(content));
  end_section(start, kind);
  return start;
}

std::uint64_t SectionWriter::begin_section() {
  const std::uint64_t start = offset();
  write(SectionHeader{});
  return start;
}

void SectionWriter::write(ByteView bytes) {
  append_bytes(buffer_, bytes);
  if (buffer_.size() >= kSectionBufferBytes) {
    flush();
  }
}

void SectionWriter::end_section(std::uint64_t start, SectionKind kind) {
  SectionHeader header{};
  std::uint8_t* cursor = header.data();
  put_fixed(cursor, kind);
  put_fixed<std::uint64_t>(cursor, offset() - start - header.size());
  put_fixed(cursor, lzma_crc32(header.data(), kCheckedBytes, 0));
  if (start >= flushed_) {
    std::ranges::copy(header, &buffer_[start - flushed_]);
  } else {
    file_.write_at(start, header);
  }
}

ByteView SectionWriter::pack(ByteView raw, ByteView context) {
  compress(raw, compression_level_, packed_, context);
  return packed_;
}

void SectionWriter::rewind(std::uint64_t offset) {
  flushed_ = std::min(flushed_, offset);
  buffer_.resize(offset - flushed_);
}

void SectionWriter::flush() {
  file_.write_at(flushed_, buffer_);
  flushed_ += buffer_.size();
  buffer_.clear();
}

File SectionWriter::close() {
  flush();
  file_.resize(flushed_);
  return std::move(file_);
}

}  // namespace gpusim
