#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <string>

namespace gpusim {

/// The text compressed by one of libarchive's filters: "gzip", "bzip2", "xz" or "zstd".
inline std::string packed_with(const std::string& filter, const std::string& text) {
  std::string packed(text.size() + text.size() / 8 + 4096, '\0');
  std::size_t size = 0;
  archive* const writer = archive_write_new();
  archive_write_add_filter_by_name(writer, filter.c_str());
  archive_write_set_format_raw(writer);
  archive_write_open_memory(writer, packed.data(), packed.size(), &size);
  archive_entry* const entry = archive_entry_new();
  archive_entry_set_filetype(entry, AE_IFREG);
  archive_write_header(writer, entry);
  archive_write_data(writer, text.data(), text.size());
  archive_entry_free(entry);
  archive_write_free(writer);
  return packed.substr(0, size);
}

}  // namespace gpusim
