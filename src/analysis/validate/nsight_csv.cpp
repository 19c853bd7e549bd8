#include "validate/nsight_csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "validate/nsight_counters.hpp"

namespace gpusim {
namespace {

using Record = NsightCsv::Record;

using Header = NsightCsv::Header;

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

}  // namespace

std::string NsightCsv::Header::cell(const Record& record, std::string_view name) const {
  const std::size_t column = std::ranges::find(names, to_lower(name), to_lower) - names.begin();
  return column < std::min(record.size(), names.size()) ? record[column] : "";
}

void NsightCsv::read_line() {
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
bool NsightCsv::is_other_text() const {
  const std::string_view text = trim(file_.text());
  const auto cells = std::count(text.begin(), text.end(), header_->separator) + 1;
  const bool starts_like_row = text.starts_with('"') || (cells > 1 && is_digit(text.front()));
  return text.starts_with("==") ||
         (!starts_like_row && static_cast<std::size_t>(2 * cells) <= header_->names.size());
}

std::string NsightCsv::kernel_name(const Record& record) const {
  for (const std::string_view column : kNameColumns) {
    if (header_->has(column)) {
      return header_->cell(record, column);
    }
  }
  return "";
}

void NsightCsv::check_length(const Record& record, std::size_t least) const {
  const auto is_filled = [](const std::string& cell) { return !cell.empty(); };
  const std::size_t most = std::min(record.size(), header_->names.size());
  if (record.size() < least || std::any_of(record.begin() + most, record.end(), is_filled)) {
    file_.fail(fmt::format("this row has {} but the header has {}: {}",
                           count_of(record.size(), "cell"), header_->names.size(),
                           quote(file_.text())));
  }
}

void NsightCsv::start_kernel(const Record& record) {
  if (kernel_name(record).empty()) {
    file_.fail("this row names no kernel: " + quote(file_.text()));
  }
  profile_.start_kernel(kernel_name(record), header_->cell(record, "ID"));
  for (const std::string_view column :
       {"Grid Size", "Block Size", "CC", "Device", "Device Name", "Invocations"}) {
    profile_.read_attribute(column, header_->cell(record, column));
  }
}

void NsightCsv::read_raw_row(const Record& record) {
  check_length(record, header_->names.size());
  start_kernel(record);
  for (std::size_t column = 0; column < header_->names.size(); ++column) {
    if (header_->names[column].find("__") != std::string::npos ||
        meaning_of(header_->names[column])) {
      profile_.read_value(header_->names[column], record[column], header_->units[column]);
    }
  }
}

void NsightCsv::read_details_row(const Record& record) {
  const Record& names = header_->names;
  const std::string value_heading = header_->cell(names, header_->value_column());
  check_length(record, std::find(names.begin(), names.end(), value_heading) - names.begin() + 1);
  // A summary has no IDs, and a group of rows for each kernel, shape and device.
  Record launch = {kernel_name(record)};
  for (const std::string_view column : {"ID", "Process ID", "Grid Size", "Block Size", "Device"}) {
    launch.push_back(header_->cell(record, column));
  }
  if (launch != launch_) {
    launch_ = launch;
    start_kernel(record);
  }
  profile_.read_value(header_->cell(record, "Metric Name"), header_->cell(record, value_heading),
                      header_->cell(record, "Metric Unit"));
}

}  // namespace gpusim
