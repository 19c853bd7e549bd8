#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpusim/kernel_info.hpp"

namespace gpusim {

class TraceFile;

/// How to read a trace that is not native. The first four are for a bare list or table of
/// addresses.
struct ImportOptions {
  std::optional<std::uint32_t> bytes;  ///< The width of each access.
  std::optional<std::uint32_t>
      lanes;  ///< How many consecutive addresses one warp accesses at once.
  std::optional<std::uint32_t> warps;  ///< How many warps take turns at those accesses.
  /// Each column and its base, as --columns names them: "pc:hex,op,address:hex,_".
  std::optional<std::string> columns;

  /// Sees each launch before its instructions are read, and may throw to spare that work.
  std::function<void(const KernelInfo&)> check_launch;
  /// Host threads for reading text; 0 chooses by the cores. The trace does not depend on it.
  unsigned threads = 0;
};

enum class TraceFormat : std::uint8_t {
  Native,
  Text,
  AccelSim,  ///< A folder with kernelslist.g and a file for each kernel.
};

/// A recorded program. Copies are cheap and share the open file; any thread may use one.
class Trace {
 public:
  /// Opens a trace in any format, recognised by its content; "-" is standard input.
  /// Throws InputError.
  static Trace open(const std::filesystem::path& path, const ImportOptions& options = {});

  explicit Trace(std::shared_ptr<const TraceFile> file,
                 std::vector<std::filesystem::path> sources = {});

  /// The format that it was read from, in words.
  const std::string& format() const;
  std::size_t kernel_count() const;
  /// One launch, by its place from 0. Throws std::out_of_range.
  KernelInfo kernel(std::size_t place) const;
  /// Every launch. The first call makes the list, which can take a kilobyte for each.
  const std::vector<KernelInfo>& kernels() const;
  /// Notes on the whole trace; each kernel has its own too.
  const std::vector<Note>& notes() const;
  /// The files that it was read from.
  const std::vector<std::filesystem::path>& sources() const { return sources_; }

  /// Writes it out, whole or not at all, and never over one of its sources; "-" is standard
  /// output. Returns notes on what the format cannot hold. Throws InputError for a bad path.
  std::vector<Note> save(const std::filesystem::path& path,
                         TraceFormat format = TraceFormat::Native) const;

  /// For the library's own use.
  const TraceFile& file() const { return *file_; }

 private:
  std::shared_ptr<const TraceFile> file_;
  std::vector<std::filesystem::path> sources_;
};

}  // namespace gpusim
