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

/// One launch, as Nsight Compute saw it.
struct MeasuredKernel {
  std::string id;
  std::string name;
  MeasuredShape grid;
  MeasuredShape block;
  /// By the key of a kernel's metric. Those that were not collected, or are "n/a", are absent.
  std::map<std::string_view, Reading> metrics;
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

/// Reads the raw page or the details page of `ncu --csv`, in any units and locale, from among
/// whatever else was printed. Throws InputError.
Profile read_nsight_csv(const std::filesystem::path& path);

}  // namespace gpusim
