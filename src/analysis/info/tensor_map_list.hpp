#pragma once

#include <cstdint>
#include <string>

#include "render/json.hpp"
#include "render/layout.hpp"
#include "trace/profile.hpp"

namespace gpusim {

/// The table of a trace's tensor maps. It lists only the first few unless `lists_all` is set.
class TensorMapList {
 public:
  explicit TensorMapList(bool lists_all);

  void add(const KernelReader& kernel, const KernelProfile& profile);
  std::string render() const;

 private:
  Table table_;
  std::uint64_t room_;
  std::uint64_t count_ = 0;
};

Json tensor_maps_as_json(const KernelReader& kernel, const KernelProfile& profile);

}  // namespace gpusim
