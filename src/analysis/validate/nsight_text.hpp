#pragma once

#include <string_view>
#include <vector>

#include "validate/csv_records.hpp"
#include "validate/profile_builder.hpp"

namespace gpusim {

/// What `ncu` prints by default: a line that names a launch, then rows of a metric's name, its unit
/// and its value. A summary's rows have the minimum, the maximum and the average.
class NsightText {
 public:
  NsightText(const CsvRecords& file, ProfileBuilder& profile) : file_(file), profile_(profile) {}

  /// Reads the file's current line, if it names a launch or is a row. Throws InputError.
  void read_line();
  bool has_started() const { return has_started_; }

 private:
  bool read_launch(std::string_view line);
  void read_fields(std::string_view fields);
  void read_row(const std::vector<std::string_view>& words);

  const CsvRecords& file_;
  ProfileBuilder& profile_;
  bool has_started_ = false;
  bool is_summary_ = false;
};

}  // namespace gpusim
