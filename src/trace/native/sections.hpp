#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "base/file.hpp"
#include "trace/native/bytes.hpp"

namespace gpusim {

constexpr std::string_view kNativeMagic = "\x89GTRACE\n";
/// The highest that is read.
constexpr std::uint32_t kNativeVersion = 4;
/// The first in which launches share parts of their data.
constexpr std::uint32_t kSharingVersion = 4;
constexpr std::size_t kFileHeaderBytes = kNativeMagic.size() + sizeof kNativeVersion;

/// Four letters, read as a little-endian number. A reader skips a kind that it does not know.
enum class SectionKind : std::uint32_t {
  Provenance = 0x564f5250,    // PROV
  Note = 0x45544f4e,          // NOTE
  Events = 0x544e5645,        // EVNT
  Data = 0x41544144,          // DATA
  Code = 0x45444f43,          // CODE
  Index = 0x58444e49,         // INDX
  SharingIndex = 0x58444953,  // SIDX
  Kernel = 0x4e52454b,        // KERN
  End = 0x2e444e45,           // END.
};

/// As it lies in the file.
struct [[gnu::packed]] SectionHeader {
  SectionKind kind{};
  std::uint64_t size = 0;
  std::uint32_t checksum = 0;  ///< A CRC-32 of the two fields above.
};

struct Section {
  SectionKind kind{};
  std::uint64_t offset = 0;  ///< Of its header.
  std::uint64_t size = 0;    ///< Of its content.

  std::uint64_t content_offset() const { return offset + sizeof(SectionHeader); }
  std::uint64_t end() const { return content_offset() + size; }
};

/// Checks the magic and the version.
std::uint32_t read_format_version(const File& file);
/// The same, but returns the offset of the first section.
std::uint64_t read_file_header(const File& file);
/// Nothing if the header there is cut off, unfinished or damaged.
std::optional<Section> read_section_header(const File& file, std::uint64_t offset);
/// The unpacked content of the section at `offset` in the budget's file. It must be of this kind.
ByteBuffer read_section(MemoryBudget& budget, std::uint64_t offset, SectionKind kind);
/// Fills `bytes`, or reports damage.
void read_exactly(const File& file, std::uint64_t offset, std::span<std::uint8_t> bytes);

/// Appends sections to a file, through a buffer.
class SectionWriter {
 public:
  SectionWriter(File file, int compression_level);

  std::uint64_t offset() const { return flushed_ + buffer_.size(); }
  /// For reading what has been flushed, until close().
  std::shared_ptr<const File> file() const { return file_; }

  /// The file has version 1 until something in it needs a later one.
  void require_version(std::uint32_t version);

  /// Writes a whole section, compressed, and returns its offset.
  std::uint64_t write_section(SectionKind kind, ByteView content);

  /// A section of unknown length is begun, written to, and ended. Until then its header is blank.
  std::uint64_t begin_section();
  void write(ByteView bytes);
  void end_section(std::uint64_t start, SectionKind kind);

  /// Compresses into a buffer that lasts until the next call.
  ByteView pack(ByteView raw, ByteView context = {});
  /// Takes back all that was written from `offset` on.
  void rewind(std::uint64_t offset);
  void flush();
  /// Gives up the file, cut to what was written.
  File close();

 private:
  std::shared_ptr<File> file_;
  int compression_level_;
  std::uint32_t version_ = 1;
  std::uint64_t flushed_ = 0;
  ByteBuffer buffer_;
  ByteBuffer packed_;
};

}  // namespace gpusim
