#include "capture/spool.hpp"

#include <fmt/core.h>

#include <system_error>

#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::capture {
namespace {

namespace fs = std::filesystem;

/// FNV-1a, which is the same on every machine. A kernel's name can be too long for a file's.
std::uint64_t hash_of(const std::string& name) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : name) {
    hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  }
  return hash;
}

}  // namespace

Spool Spool::create(const std::optional<fs::path>& kept) {
  if (!kept) {
    return {};
  }
  std::error_code error;
  fs::create_directories(*kept, error);
  if (error || !fs::is_empty(*kept, error)) {
    throw InputError(fmt::format("cannot keep the spool in {}: {}", quote(kept->string()),
                                 error ? error.message() : "the folder is not empty"));
  }
  return Spool(*kept);
}

Spool Spool::open(const fs::path& folder) {
  std::error_code ignored;
  if (!fs::is_regular_file(folder / kJournalFile, ignored)) {
    throw InputError(fmt::format("{} is not a spool that --keep-spool made: it has no {}",
                                 quote(folder.string()), kJournalFile));
  }
  return Spool(folder);
}

Spool::Spool() : temporary_(std::in_place), folder_(fs::absolute(temporary_->path())) {}

Spool::Spool(const fs::path& folder) : folder_(fs::absolute(folder)) {}

RecordFiles Spool::records_of(const Launch& launch) const {
  return {folder_ / events_file_name(launch.info.number), launch.pieces};
}

fs::path Spool::cubin_of(const Launch& launch) const {
  return folder_ / launch.module_file;
}

fs::path Spool::listing_of(const Launch& launch) const {
  return folder_ / fmt::format("{}-{:016x}.sass", fs::path(launch.module_file).stem().string(),
                               hash_of(launch.info.name));
}

fs::path Spool::bank_of(const Launch& launch, unsigned bank) const {
  return listing_of(launch).replace_extension(fmt::format(".bank{}", bank));
}

}  // namespace gpusim::capture
