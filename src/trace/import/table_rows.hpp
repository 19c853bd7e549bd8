#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "trace/import/bare_kernels.hpp"
#include "trace/import/table_layout.hpp"

namespace gpusim {

/// Reads the rows of a table of addresses.
class TableRows {
 public:
  /// `sample` is the first rows, which settle the bases that the layout leaves unstated.
  TableRows(TableLayout layout, std::span<const std::string_view> sample);

  /// Nothing for a row of empty cells. Throws InputError, with no line.
  std::optional<BareRow> read(std::string_view line);
  /// That of the row last read.
  std::string_view kernel() const { return cell(Column::Kernel).value_or(kBareKernelName); }
  bool can_read(std::string_view line);

  const TableLayout& layout() const { return layout_; }
  /// Says which base was chosen for the addresses, if one had to be.
  void add_notes(TraceWriter& trace) const;

 private:
  std::vector<std::string> sample_of(Column column, std::span<const std::string_view> sample);
  std::optional<std::string_view> cell(Column column) const;
  std::optional<std::uint64_t> number(Column column, std::uint64_t most,
                                      std::string_view what) const;
  Address address(Column column) const;
  AccessKind operation();
  AccessKind kind();
  BareRow::Place place() const;
  void read_stride(BareRow& row) const;

  TableLayout layout_;
  /// The sample's, if they settled the base.
  std::vector<std::string> first_addresses_;
  std::vector<std::string> cells_;
  std::map<std::string, AccessKind, std::less<>> known_operations_;
};

}  // namespace gpusim
