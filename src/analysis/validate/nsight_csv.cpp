#include "validate/nsight_csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "validate/csv_records.hpp"
#include "validate/nsight_counters.hpp"

namespace gpusim {
namespace {

using Record = std::vector<std::string>;

/// Kept as text until the whole file has shown how it writes numbers.
struct CounterCell {
  std::size_t kernel = 0;
  std::string name;
  CounterMeaning meaning;
  std::string text;
  std::string unit;
  std::uint64_t line = 0;
};

struct Header {
  char separator = ',';
  Record names;
  Record units;

  /// The cell under a heading; empty if the file or the record lacks it.
  std::string cell(const Record& record, std::string_view name) const {
    const std::size_t column = std::ranges::find(names, to_lower(name), to_lower) - names.begin();
    return column < std::min(record.size(), names.size()) ? record[column] : "";
  }
  bool has(std::string_view name) const { return !cell(names, name).empty(); }
  bool is_details_page() const { return has("Metric Name") && has("Metric Value"); }
};

constexpr std::array<std::string_view, 4> kNameColumns = {"Kernel Name", "Demangled Name",
                                                          "Function Name", "Mangled Name"};

std::optional<Header> as_header(std::string_view line) {
  if (!contains_ignoring_case(line, " Name")) {
    return std::nullopt;
  }
  // A program's last line of output, if it has no line end, is glued to the front.
  if (line.find("\"ID\"") == line.find('"') && line.find('"') != std::string_view::npos) {
    line.remove_prefix(line.find('"'));
  }
  for (const char separator : {',', ';', '\t', '|'}) {
    Header header{separator, split_record(line, separator).value_or(Record{})};
    if (header.names.size() > 1 && std::ranges::any_of(kNameColumns, [&](std::string_view name) {
          return header.has(name);
        })) {
      // The graphical tool exports "name [unit]" and no row of units.
      for (std::string& name : header.names) {
        const std::size_t open = name.ends_with(']') ? name.rfind(" [") : std::string::npos;
        header.units.push_back(
            open == std::string::npos ? "" : name.substr(open + 2, name.size() - open - 3));
        name = name.substr(0, open);
      }
      return header;
    }
  }
  return std::nullopt;
}

bool is_missing(std::string_view text) {
  const std::string word = to_lower(text);
  return word.empty() || word.ends_with("n/a") || word == "nan" || word == "-";
}

class Reader {
 public:
  explicit Reader(const std::filesystem::path& path) : file_(path) {}

  Profile read() {
    while (file_.next_line()) {
      read_line();
    }
    if (!header_) {
      throw InputError(fmt::format(
          "'{}' has no header with \"Kernel Name\", so it is not the output of ncu --csv",
          file_.name()));
    }
    if (profile_.kernels.empty()) {
      file_.fail("the table has no kernel");
    }
    // A counter under its defining name comes last, and so overrules one under another name.
    std::stable_partition(counters_.begin(), counters_.end(),
                          [](const CounterCell& cell) { return !cell.meaning.defining; });
    for (const CounterCell& cell : counters_) {
      try {
        profile_.kernels[cell.kernel].metrics[cell.meaning.metric] =
            read_counter(cell.meaning, cell.text, cell.unit, numbers_);
      } catch (const InputError& error) {
        throw InputError(file_.name(), cell.line, fmt::format("{}: {}", cell.name, error.what()));
      }
    }
    return std::move(profile_);
  }

 private:
  void read_line() {
    if (std::optional<Header> header = as_header(file_.text())) {
      header_ = std::move(header);
      launch_.clear();
      expects_units_ = !header_->is_details_page();
      return;
    }
    if (!header_ || is_other_text()) {
      return;
    }
    const Record record = file_.record(header_->separator);
    if (std::all_of(record.begin(), record.end(), [](const auto& cell) { return cell.empty(); })) {
      return;
    }
    if (std::exchange(expects_units_, false) && kernel_name(record).empty()) {
      header_->units = record;
      header_->units.resize(header_->names.size());
    } else if (header_->is_details_page()) {
      read_details_row(record);
    } else {
      read_raw_row(record);
    }
  }

  /// The profiler's messages and the program's output, as against a row or the start of one.
  bool is_other_text() const {
    const std::string_view text = trim(file_.text());
    const auto cells = std::count(text.begin(), text.end(), header_->separator) + 1;
    const bool starts_like_row = text.starts_with('"') || (cells > 1 && is_digit(text.front()));
    return text.starts_with("==") ||
           (!starts_like_row && static_cast<std::size_t>(2 * cells) <= header_->names.size());
  }

  std::string kernel_name(const Record& record) const {
    for (const std::string_view column : kNameColumns) {
      if (header_->has(column)) {
        return header_->cell(record, column);
      }
    }
    return "";
  }

  void check_length(const Record& record, std::size_t least) const {
    const auto is_filled = [](const std::string& cell) { return !cell.empty(); };
    const std::size_t most = std::min(record.size(), header_->names.size());
    if (record.size() < least || std::any_of(record.begin() + most, record.end(), is_filled)) {
      file_.fail(fmt::format("this row has {} but the header has {}: {}",
                             count_of(record.size(), "cell"), header_->names.size(),
                             quote(file_.text())));
    }
  }

  void start_kernel(const Record& record) {
    if (kernel_name(record).empty()) {
      file_.fail("this row names no kernel: " + quote(file_.text()));
    }
    profile_.kernels.push_back({.id = header_->cell(record, "ID"), .name = kernel_name(record)});
    for (const std::string_view column :
         {"Grid Size", "Block Size", "CC", "Device", "Device Name"}) {
      read_attribute(column, header_->cell(record, column));
    }
  }

  void read_raw_row(const Record& record) {
    check_length(record, header_->names.size());
    start_kernel(record);
    for (std::size_t column = 0; column < header_->names.size(); ++column) {
      if (header_->names[column].find("__") != std::string::npos ||
          meaning_of(header_->names[column])) {
        read_value(header_->names[column], record[column], header_->units[column]);
      }
    }
  }

  void read_details_row(const Record& record) {
    const Record& names = header_->names;
    const std::string value_heading = header_->cell(names, "Metric Value");
    check_length(record, std::find(names.begin(), names.end(), value_heading) - names.begin() + 1);
    const Record launch = {header_->cell(record, "ID"), header_->cell(record, "Process ID"),
                           kernel_name(record)};
    if (launch != launch_) {
      launch_ = launch;
      start_kernel(record);
    }
    read_value(header_->cell(record, "Metric Name"), header_->cell(record, "Metric Value"),
               header_->cell(record, "Metric Unit"));
  }

  void read_value(const std::string& name, std::string_view text, const std::string& unit) {
    // A total may be followed by its instances, or by their number.
    text = name.ends_with("name") ? text : trim(text.substr(0, text.find_first_of("({", 1)));
    if (is_missing(text)) {
      return;
    }
    numbers_.observe(text);
    if (const std::optional<CounterMeaning> meaning = meaning_of(name)) {
      counters_.push_back(
          {profile_.kernels.size() - 1, name, *meaning, std::string(text), unit, file_.line()});
    } else {
      read_attribute(name, text);
    }
  }

  void read_attribute(std::string_view name, std::string_view text) {
    MeasuredDevice& device = profile_.device;
    if (is_missing(text)) {
      return;
    }
    if (name == "Grid Size" || name == "launch__grid_size") {
      read_shape(name, text, profile_.kernels.back().grid);
    } else if (name == "Block Size" || name == "launch__block_size") {
      read_shape(name, text, profile_.kernels.back().block);
    } else if (name == "device__attribute_display_name" || name == "Device Name" ||
               (name == "Device" && !is_digit(text.front()))) {
      device.name = text;
    } else if (name == "device__attribute_multiprocessor_count" || name == "launch__sm_count" ||
               name == "# SMs") {
      device.sm_count = static_cast<std::uint32_t>(number(name, text, 1));
    } else if (name == "CC") {
      device.architecture = static_cast<std::uint32_t>(number(name, text, 10));
    }
  }

  void read_shape(std::string_view name, std::string_view text, MeasuredShape& shape) const {
    const std::vector<std::string_view> sizes =
        split(text.starts_with('(') ? text.substr(1, text.size() - 2) : text, ',');
    if (sizes.size() == 3 && (text.starts_with('(') || text.find(", ") != std::string_view::npos)) {
      const auto size = [&](std::size_t axis) {
        return static_cast<std::uint32_t>(number(name, sizes[axis], 1));
      };
      shape.dimensions = Dim3{size(0), size(1), size(2)};
    } else {
      shape.volume = number(name, text, 1);
    }
  }

  std::uint64_t number(std::string_view name, std::string_view text, double scale) const {
    try {
      const double value = LocaleNumbers().read(text, /*whole=*/true).value * scale;
      return static_cast<std::uint64_t>(std::round(std::min(value, 0x1p63)));
    } catch (const InputError& error) {
      file_.fail(fmt::format("{}: {}", name, error.what()));
    }
  }

  CsvRecords file_;
  std::optional<Header> header_;
  bool expects_units_ = false;
  Record launch_;  ///< Whose rows of the details page are being read.
  LocaleNumbers numbers_;
  std::vector<CounterCell> counters_;
  Profile profile_;
};

}  // namespace

bool MeasuredShape::allows(const Dim3& shape) const {
  return dimensions ? *dimensions == shape : volume.value_or(shape.volume()) == shape.volume();
}

Profile read_nsight_csv(const std::filesystem::path& path) {
  return Reader(path).read();
}

}  // namespace gpusim
