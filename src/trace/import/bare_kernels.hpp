#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "trace/import/access_grouper.hpp"
#include "trace/import/spool.hpp"

namespace gpusim {

constexpr std::string_view kBareKernelName = "addresses";
constexpr std::uint64_t kMostBareBlocks = 0x7fffffff;
constexpr std::uint64_t kMostBareWarpsInBlock = 32;

/// What one line of a list or a table of addresses says.
struct BareRow {
  using Coordinates = std::array<std::uint64_t, 3>;

  struct Place {
    std::optional<Coordinates> block;
    std::optional<Coordinates> thread;
    Coordinates block_size{};  ///< 0 where the row does not say.
    std::optional<std::uint64_t> warp;
    std::optional<std::uint64_t> lane;
  };

  AccessKind kind;
  Address address = 0;
  Place place;
  std::optional<std::uint64_t> bytes;
  /// That of a store which follows the access.
  std::optional<Address> written;
  /// The row is a whole warp's access.
  std::optional<Address> stride;
  std::optional<LaneMask> mask;
};

/// Makes kernels of rows. Its InputErrors name no line.
class BareKernels {
 public:
  /// With `has_dimensions`, rows have a y or a z. They are then held until their kernel ends, since
  /// a linear index depends on the sizes that the coordinates reach.
  BareKernels(TraceWriter& trace, const ImportOptions& options, bool has_dimensions = false)
      : trace_(trace), options_(options), has_dimensions_(has_dimensions) {}

  /// A change of name starts a new kernel.
  void add(const BareRow& row, std::string_view kernel = kBareKernelName);
  void finish();

 private:
  void widen_sizes(const BareRow::Place& place);
  void finish_kernel();
  BareAccess place_of(const BareRow::Place& place) const;
  void add_accesses(const BareRow& row);
  void add_in_pieces(BareAccess access, const BareRow& row);

  TraceWriter& trace_;
  const ImportOptions& options_;
  bool has_dimensions_;
  std::string kernel_;
  std::optional<AccessGrouper> grouper_;
  Spool<BareRow> held_;
  BareRow::Coordinates grid_size_{};
  BareRow::Coordinates block_size_{};
  std::uint64_t fetches_ = 0;
  std::uint64_t split_rows_ = 0;
};

}  // namespace gpusim
