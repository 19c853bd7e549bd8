#include "runtime/fatbin.hpp"

#include <fmt/core.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "emulate/launch/assembler.hpp"
#include "gpusim/error.hpp"

namespace gpusim::runtime {
namespace {

constexpr std::string_view kFatbinMagic = "\x50\xed\x55\xba";
constexpr std::string_view kElfMagic = "\177ELF";
constexpr std::string_view kZstdMagic = "\x28\xb5\x2f\xfd";
constexpr std::uint64_t kArchitectureSpecific = 1 << 20;  ///< Among an entry's flags.
constexpr const char* kCodeName = "the program";

struct FatbinHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t entry_bytes;
};

struct EntryHeader {
  enum class Kind : std::uint16_t { Ptx = 1, Cubin = 2 };

  Kind kind;
  std::uint16_t version;
  std::uint32_t header_bytes;
  std::uint64_t padded_bytes;
  std::uint32_t compressed_bytes;  ///< 0 if it is not compressed.
  std::uint32_t options_offset;
  std::uint32_t code_version;
  std::uint32_t architecture;
  std::uint32_t name_offset;
  std::uint32_t name_bytes;
  std::uint64_t flags;
  std::uint64_t reserved;
  std::uint64_t expanded_bytes;
};

struct FatbinEntry {
  EntryHeader header;
  std::string_view payload;

  bool is_readable() const {
    return header.compressed_bytes == 0 || payload.starts_with(kZstdMagic);
  }
};

[[noreturn]] void refuse_damaged_fatbin() {
  throw InputError("the program's device code is damaged");
}

std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    refuse_damaged_fatbin();
  }
  return bytes.substr(offset, size);
}

template <typename Header>
Header header_of(std::string_view bytes) {
  Header header;
  std::memcpy(&header, part_of(bytes, 0, sizeof header).data(), sizeof header);
  return header;
}

std::vector<FatbinEntry> entries_of(std::string_view fatbin) {
  const auto whole = header_of<FatbinHeader>(fatbin);
  std::vector<FatbinEntry> entries;
  for (std::string_view rest = part_of(fatbin, whole.header_bytes, whole.entry_bytes);
       !rest.empty();) {
    const auto header = header_of<EntryHeader>(rest);
    if (header.header_bytes < sizeof header) {
      refuse_damaged_fatbin();
    }
    entries.push_back({header, part_of(rest, header.header_bytes, header.padded_bytes)});
    rest.remove_prefix(header.header_bytes + header.padded_bytes);
  }
  return entries;
}

std::string content_of(const FatbinEntry& entry) {
  constexpr std::uint64_t kLargestContent = std::uint64_t{1} << 31;
  if (entry.header.compressed_bytes == 0) {
    return std::string(entry.payload);
  }
  const std::string_view packed = part_of(entry.payload, 0, entry.header.compressed_bytes);
  std::string content(std::min(entry.header.expanded_bytes, kLargestContent), '\0');
  if (ZSTD_decompress(content.data(), content.size(), packed.data(), packed.size()) !=
      content.size()) {
    refuse_damaged_fatbin();
  }
  return content;
}

/// As the driver chooses: the newest that is not newer than the GPU, and sm_90a before sm_90.
/// Failing that, the oldest.
std::string best_of(std::vector<FatbinEntry> entries, EntryHeader::Kind kind,
                    std::uint32_t architecture) {
  std::erase_if(entries, [&](const FatbinEntry& entry) { return entry.header.kind != kind; });
  const auto best = std::ranges::min_element(entries, {}, [&](const FatbinEntry& entry) {
    const std::uint32_t own = entry.header.architecture;
    return std::pair(own <= architecture ? architecture - own : own,
                     (entry.header.flags & kArchitectureSpecific) == 0);
  });
  return best == entries.end() ? "" : content_of(*best);
}

std::string without_terminator(std::string_view text) {
  return std::string(text.substr(0, text.find('\0')));
}

}  // namespace

ptx::DeviceCode device_code_in(std::string_view image, std::uint32_t architecture) {
  if (image.starts_with(kElfMagic)) {
    return {.name = kCodeName, .cubin = std::string(image)};
  }
  if (!image.starts_with(kFatbinMagic)) {
    return {.name = kCodeName, .ptx = without_terminator(image)};
  }
  std::vector<FatbinEntry> entries = entries_of(image);
  std::erase_if(entries, [](const FatbinEntry& entry) {
    const EntryHeader& header = entry.header;
    return header.kind != EntryHeader::Kind::Ptx &&
           (header.kind != EntryHeader::Kind::Cubin ||
            header.architecture < ptx::kOldestArchitecture ||
            header.architecture > ptx::kNewestArchitecture);
  });
  if (entries.empty()) {
    throw InputError(
        fmt::format("the program has neither PTX nor machine code for sm_{} to sm_{}; compile it "
                    "with -arch=sm_{}",
                    ptx::kOldestArchitecture, ptx::kNewestArchitecture, ptx::kNewestArchitecture));
  }
  std::erase_if(entries, [](const FatbinEntry& entry) { return !entry.is_readable(); });
  if (entries.empty()) {
    throw InputError(
        "the program's device code is compressed in a way that gpusim cannot read; compile it with "
        "--no-compress");
  }
  const std::uint32_t wanted =
      std::clamp(architecture, ptx::kOldestArchitecture, ptx::kNewestArchitecture);
  return {.name = kCodeName,
          .cubin = best_of(entries, EntryHeader::Kind::Cubin, wanted),
          .ptx = without_terminator(best_of(entries, EntryHeader::Kind::Ptx, wanted))};
}

}  // namespace gpusim::runtime
