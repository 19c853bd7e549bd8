#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "validate/csv_records.hpp"
#include "validate/nsight_counters.hpp"
#include "validate/profile.hpp"

namespace gpusim {

/// Whether a cell says that there is no value, as "n/a" does.
bool is_missing(std::string_view text);

/// Makes a Profile from named values, whichever layout they came in. Each function throws
/// InputError, for the file's current line.
class ProfileBuilder {
 public:
  explicit ProfileBuilder(const CsvRecords& file) : file_(file) {}

  /// With no `id`, launches are numbered from 0, as ncu numbers them.
  void start_kernel(const std::string& name, const std::string& id = "");
  bool has_kernel() const { return !profile_.kernels.empty(); }
  /// Whether a name is that of a counter or an attribute that is kept.
  static bool is_wanted(std::string_view name);
  /// A counter or an attribute of the latest kernel. Others only show how numbers are written.
  void read_value(const std::string& name, std::string_view text, const std::string& unit);
  /// Such as "Grid Size" or "CC". Those of the GPU may come before any kernel.
  void read_attribute(std::string_view name, std::string_view text);

  Profile finish();

 private:
  /// Kept as text until the whole file has shown how it writes numbers.
  struct CounterCell {
    std::size_t kernel = 0;
    std::string name;
    CounterMeaning meaning;
    std::string text;
    std::string unit;
    std::uint64_t line = 0;
  };

  void read_shape(std::string_view name, std::string_view text, MeasuredShape& shape) const;
  std::uint64_t number(std::string_view name, std::string_view text, double scale) const;

  const CsvRecords& file_;
  LocaleNumbers numbers_;
  std::vector<CounterCell> counters_;
  Profile profile_;
};

}  // namespace gpusim
