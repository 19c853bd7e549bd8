#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "trace/trace_file.hpp"

namespace gpusim {

/// What a kernel's trace holds, counted without simulating it.
struct KernelProfile {
  struct Accesses {
    std::uint64_t instructions = 0;
    std::uint64_t lanes = 0;  ///< Those that are active and have an address.
    std::uint64_t bytes = 0;

    Accesses& operator+=(const Accesses& more) {
      instructions += more.instructions;
      lanes += more.lanes;
      bytes += more.bytes;
      return *this;
    }
  };

  std::uint64_t static_instructions = 0;
  std::uint64_t thread_instructions = 0;
  bool has_control_fields = false;
  bool has_source_lines = false;
  /// By kind, such as "global load" or "tma.load". A tile's bytes include those out of bounds.
  std::map<std::string, Accesses> accesses;
  std::vector<std::uint64_t> copies_by_map;
};

/// Throws InputError if an execution's arguments are out of range.
KernelProfile profile_of(const KernelReader& kernel);

}  // namespace gpusim
