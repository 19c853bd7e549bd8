#include "trace/native/sections.hpp"

#include <fmt/core.h>
#include <lzma.h>

#include <algorithm>
#include <array>

#include "gpusim/error.hpp"
#include "trace/native/varint.hpp"

namespace gpusim {
namespace {

constexpr std::size_t kMaxSectionBytes = std::size_t{256} << 20;
constexpr std::size_t kSectionBufferBytes = std::size_t{1} << 20;

std::uint32_t checksum_of(SectionHeader header) {
  return lzma_crc32(fixed_bytes(header).data(), sizeof header - sizeof header.checksum, 0);
}

}  // namespace

std::uint32_t read_format_version(const File& file) {
  std::array<std::uint8_t, kFileHeaderBytes> header{};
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
    throw InputError(
        fmt::format("{}: the trace has format version {}, but this gpusim reads up to version {}; "
                    "get a newer gpusim",
                    file.name(), version, kNativeVersion));
  }
  return version;
}

std::uint64_t read_file_header(const File& file) {
  read_format_version(file);
  return kFileHeaderBytes;
}

std::optional<Section> read_section_header(const File& file, std::uint64_t offset) {
  std::array<std::uint8_t, sizeof(SectionHeader)> bytes{};
  if (offset > file.size() || file.read_at(offset, bytes) < bytes.size()) {
    return std::nullopt;
  }
  const auto header = std::bit_cast<SectionHeader>(bytes);
  const Section section{header.kind, offset, header.size};
  if (header.checksum != checksum_of(header) ||
      section.size > file.size() - section.content_offset()) {
    return std::nullopt;
  }
  return section;
}

ByteBuffer read_section(MemoryBudget& budget, std::uint64_t offset, SectionKind kind) {
  const File& file = budget.file();
  const auto section = read_section_header(file, offset);
  if (!section || section->kind != kind || section->size > kMaxSectionBytes) {
    fail_damaged(file.name(),
                 fmt::format("the section at byte {} is not what it should be", offset));
  }
  ByteBuffer packed(section->size);
  read_exactly(file, section->content_offset(), packed);
  budget.spend(unpacked_size(packed, kMaxSectionBytes, file.name()), 1);
  ByteBuffer content;
  decompress(packed, kMaxSectionBytes, file.name(), content);
  return content;
}

void read_exactly(const File& file, std::uint64_t offset, std::span<std::uint8_t> bytes) {
  if (file.read_at(offset, bytes) < bytes.size()) {
    fail_damaged(file.name(), "it refers to bytes past its end");
  }
}

SectionWriter::SectionWriter(File file, int compression_level)
    : file_(std::make_shared<File>(std::move(file))),
      compression_level_(compression_level),
      buffer_(kNativeMagic.begin(), kNativeMagic.end()) {
  write(fixed_bytes(version_));
  flush();
}

void SectionWriter::require_version(std::uint32_t version) {
  if (version > version_) {
    version_ = version;
    file_->write_at(kNativeMagic.size(), fixed_bytes(version_));
  }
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
  write(fixed_bytes(SectionHeader{}));
  return start;
}

void SectionWriter::write(ByteView bytes) {
  append_bytes(buffer_, bytes);
  if (buffer_.size() >= kSectionBufferBytes) {
    flush();
  }
}

void SectionWriter::end_section(std::uint64_t start, SectionKind kind) {
  SectionHeader header{kind, offset() - start - sizeof(SectionHeader)};
  header.checksum = checksum_of(header);
  if (start >= flushed_) {
    std::ranges::copy(fixed_bytes(header), &buffer_[start - flushed_]);
  } else {
    file_->write_at(start, fixed_bytes(header));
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
  file_->write_at(flushed_, buffer_);
  flushed_ += buffer_.size();
  buffer_.clear();
}

File SectionWriter::close() {
  flush();
  file_->resize(flushed_);
  return std::move(*file_);
}

}  // namespace gpusim
