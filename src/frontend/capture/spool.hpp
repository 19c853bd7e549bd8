// The folder in which a capture gathers what it will make a trace from.
#pragma once

#include <filesystem>
#include <optional>

#include "base/temporary_folder.hpp"
#include "capture/journal.hpp"
#include "capture/record_files.hpp"
#include "capture/request.hpp"

namespace gpusim::capture {

class Spool {
 public:
  /// Creates `kept`, which must be empty, or else a temporary folder that is removed with the
  /// object.
  static Spool create(const std::optional<std::filesystem::path>& kept);
  /// Throws InputError unless the folder has a journal.
  static Spool open(const std::filesystem::path& folder);

  const std::filesystem::path& folder() const { return folder_; }

  RecordFiles records_of(const Launch& launch) const;
  std::filesystem::path cubin_of(const Launch& launch) const;
  /// Launches of the same code share one listing.
  std::filesystem::path listing_of(const Launch& launch) const;
  /// A bank of the compiler's own constants, such as jump tables. The file may not exist.
  std::filesystem::path bank_of(const Launch& launch, unsigned bank) const;

 private:
  Spool();
  explicit Spool(const std::filesystem::path& folder);

  std::optional<TemporaryFolder> temporary_;
  std::filesystem::path folder_;
};

}  // namespace gpusim::capture
