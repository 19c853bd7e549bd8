// What a program asked of the GPU, as the injected library noted it line by line.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "gpusim/kernel_info.hpp"
#include "trace/event.hpp"

namespace gpusim::capture {

struct Launch {
  KernelInfo info;  ///< Its name, number, grid, block and stream.
  std::uint64_t process = 0;
  std::uint64_t cluster_blocks = 0;
  bool chosen = false;
  bool in_profiler_range = false;

  /// Once it has run to its end: the spool's file with its code, and where that was loaded.
  std::string module_file;
  std::uint64_t code_address = 0;
  std::string failure;

  bool is_recorded() const { return !module_file.empty() && failure.empty(); }
  std::string why_not_recorded() const {
    return failure.empty() ? "the program ended while it ran" : failure;
  }
};

struct Journal {
  std::vector<Launch> launches;
  /// In host order. The `kernel` of a launch is a place in `launches`.
  std::vector<Event> events;
  std::uint64_t processes = 0;  ///< How many processes initialised CUDA.
  std::vector<std::string> errors;
  Provenance provenance;
};

/// Empty if the spool has no journal. Throws InputError.
Journal read_journal(const std::filesystem::path& spool);

}  // namespace gpusim::capture
