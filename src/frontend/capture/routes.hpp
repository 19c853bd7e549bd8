#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "capture/sites.hpp"
#include "isa/sass/listing.hpp"

namespace gpusim::capture {

/// The places to which a lane's pending calls will return, innermost last.
using CallStack = std::vector<std::uint32_t>;

/// Shortest paths through a kernel's control-flow graph that pass no instruction which would have
/// left a record.
class Routes {
 public:
  using Distance = std::uint64_t;
  /// What it costs to pass an instruction that seems never to have run.
  static constexpr Distance kUnlikely = Distance{1} << 44;
  static constexpr Distance kUnreachable = std::numeric_limits<Distance>::max() / 4;

  Routes(const Listing& listing, const std::vector<Site>& sites);

  /// The instructions, and the cost above, between leaving `from` by `edge` and reaching `goal`.
  /// `from` transfers control, is a BAR.ARV, or has both records and a guard.
  Distance distance(std::uint32_t from, const Edge& edge, const CallStack& stack,
                    std::uint32_t goal);

 private:
  using Table = std::vector<Distance>;

  struct Predecessor {
    std::uint32_t place = 0;
    /// For the step from a call to the instruction after it: the function that runs in between.
    std::optional<std::uint32_t> callee;
    bool enters_call = false;
  };

  void link(std::uint32_t place, bool is_recorded);
  void add_edge_target(std::uint32_t place);
  void measure_returns();
  Table search(Table distances, bool enter_calls) const;
  const Table& table_for(std::uint32_t goal);

  const Listing& listing_;
  std::vector<Distance> costs_;
  std::vector<std::vector<Predecessor>> predecessors_;
  Table to_return_;
  /// Distances are kept only from where an edge leads, since a kernel can have thousands of goals.
  std::vector<std::uint32_t> edge_targets_;
  std::vector<std::uint32_t> edge_target_of_;
  std::vector<Table> tables_;
};

}  // namespace gpusim::capture
