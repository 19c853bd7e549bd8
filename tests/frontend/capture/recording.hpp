// Spools that were recorded on a GPU, and the traces that are made of them.
#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "base/read_text.hpp"
#include "base/text.hpp"
#include "capture/conversion.hpp"
#include "support/catch.hpp"
#include "support/listing.hpp"
#include "support/scratch_folder.hpp"

namespace gpusim::capture {

/// A copy of a recorded spool, which a test may change.
class Recording {
 public:
  explicit Recording(const std::string& name) {
    std::filesystem::copy("tests/frontend/capture/recorded/" + name, folder_.path());
  }

  const ScratchFolder& folder() const { return folder_; }

  std::shared_ptr<const TraceFile> convert() const {
    const Spool spool = Spool::open(folder_.path());
    return convert_spool(spool, read_journal(spool.folder()), folder_.path() / "out.gtrace");
  }

  gpusim::Listing kernel(const std::string& name) const {
    const auto trace = convert();
    const auto found = std::ranges::find(trace->kernels(), name, &KernelInfo::name);
    REQUIRE(found != trace->kernels().end());
    return list_kernel(*trace, found - trace->kernels().begin());
  }

  /// Changes the text of every listing.
  void replace_in_code(const std::string& from, const std::string& to) const {
    for (const std::filesystem::path& file : std::vector<std::filesystem::path>(
             std::filesystem::directory_iterator(folder_.path()), {})) {
      if (file.extension() == ".sass") {
        folder_.write(file.filename(), replace_all(read_text(file), from, to));
      }
    }
  }

 private:
  ScratchFolder folder_;
};

inline std::vector<Listed> executions_of(const gpusim::Listing& kernel, std::string_view opcode) {
  std::vector<Listed> found = kernel.executions;
  std::erase_if(found, [&](const Listed& execution) {
    return !kernel.code.instructions[execution.instruction].opcode.starts_with(opcode);
  });
  return found;
}

inline bool has_note(const gpusim::Listing& kernel, Note::Level level, std::string_view text) {
  return std::ranges::any_of(kernel.info.notes, [&](const Note& note) {
    return note.level == level && note.text.find(text) != std::string::npos;
  });
}

}  // namespace gpusim::capture
