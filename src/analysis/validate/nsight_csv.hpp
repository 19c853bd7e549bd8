#pragma once

#include <optional>
#include <string>
#include <vector>

#include "validate/csv_records.hpp"
#include "validate/profile_builder.hpp"

namespace gpusim {

/// The tables that `ncu --csv` and the graphical tool write.
class NsightCsv {
 public:
  using Record = std::vector<std::string>;

  struct Header {
    char separator = ',';
    Record names;
    Record units;

    /// The cell under a heading; empty if the file or the record lacks it.
    std::string cell(const Record& record, std::string_view name) const;
    bool has(std::string_view name) const { return !cell(names, name).empty(); }
    std::string_view value_column() const { return has("Average") ? "Average" : "Metric Value"; }
    /// With a row for each kernel and metric, which a summary has too.
    bool is_details_page() const { return has("Metric Name") && has(value_column()); }
  };

  NsightCsv(CsvRecords& file, ProfileBuilder& profile) : file_(file), profile_(profile) {}

  /// Reads the file's current line, if it is a header or a row. Throws InputError.
  void read_line();
  bool has_started() const { return header_.has_value(); }

 private:
  bool is_other_text() const;
  std::string kernel_name(const Record& record) const;
  void check_length(const Record& record, std::size_t least) const;
  void start_kernel(const Record& record);
  void read_raw_row(const Record& record);
  void read_details_row(const Record& record);

  CsvRecords& file_;
  ProfileBuilder& profile_;
  std::optional<Header> header_;
  bool expects_units_ = false;
  Record launch_;  ///< Whose rows of the details page are being read.
};

}  // namespace gpusim
