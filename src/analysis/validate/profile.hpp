#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gpusim/kernel_info.hpp"
#include "validate/locale_number.hpp"

namespace gpusim {

/// A grid's or a block's size. Old versions give only the product, and some files neither.
struct MeasuredShape {
  std::optional<Dim3> dimensions;
  std::optional<std::uint64_t> volume;

  bool allows(const Dim3& shape) const;
};

/// One launch as Nsight Compute saw it, or the averages of several.
struct MeasuredKernel {
  std::string id;
  std::string name;
  MeasuredShape grid;
  MeasuredShape block;
  /// By the key of a kernel's metric. Those that were not collected, or are "n/a", are absent.
  std::map<std::string_view, Reading> metrics;
  /// In a per-kernel summary, how many launches these are the averages of.
  std::optional<std::uint64_t> invocations;
  /// The metrics whose counter takes in more than gpusim counts, for want of a better one.
  std::vector<std::string_view> upper_bounds;
};

/// What a file says of the GPU that it was measured on; each part may be unknown.
struct MeasuredDevice {
  std::string name;
  std::uint32_t architecture = 0;  ///< 90 for compute capability 9.0.
  std::uint32_t sm_count = 0;
};

struct Profile {
  MeasuredDevice device;
  std::vector<MeasuredKernel> kernels;
};

/// Reads the raw page, the details page or a summary of `ncu`, as text or as CSV, in any units and
/// locale, from among whatever else was printed. Throws InputError.
Profile read_profile(const std::filesystem::path& path);

}  // namespace gpusim
