// Finds the tensor map that a copy names by its address.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "capture/launch_records.hpp"
#include "capture/slice.hpp"
#include "isa/tensor_map.hpp"

namespace gpusim::capture {

/// A map lies in a launch's parameters or `__constant__` variables, which are recorded, or in
/// global memory. There the kernel may write it; otherwise the tracer reads it once the launch has
/// ended.
class TensorMaps {
 public:
  TensorMaps(const SlicedCode& code, LaunchRecords& records);

  /// As it was just before the record `next`. Null if it was not recorded or is no map.
  const TensorMap* find(Address address, const Record& next);
  bool any_used() const { return any_used_; }
  /// The addresses that were asked for, of which nothing was recorded.
  const std::set<Address>& missing() const { return missing_; }

 private:
  /// By the position of the record from which each holds; 0 for the launch's start.
  using Versions = std::map<std::uint64_t, std::optional<TensorMap>>;

  void read_published(const SlicedCode& code, std::span<const Record> records);
  std::span<const std::uint8_t> fixed_bytes(Address address) const;

  const LaunchRecords& records_;
  std::map<Address, Versions> versions_;
  std::set<Address> missing_;
  bool any_used_ = false;
};

}  // namespace gpusim::capture
