#pragma once

#include <span>
#include <string_view>

namespace gpusim {

/// A counter of a profiler that defines no metric, but can be worked out from some.
struct DerivedCounter {
  std::string_view names;    ///< Its name, its label and its name in nvprof, with "; " between.
  std::string_view formula;  ///< In the metrics of a kernel, with spaces round each operator.
  std::string_view remark;
};

std::span<const DerivedCounter> derived_counters();

}  // namespace gpusim
