#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isa/argument_checks.hpp"
#include "trace/text/actions.hpp"
#include "trace/text/map_line.hpp"
#include "trace/text/words.hpp"

namespace gpusim {

/// An action with its arguments as written. Its InputErrors name no line.
class ArgumentForm {
 public:
  /// What the arguments of one execution are worked out from.
  struct Context {
    std::span<const LaneArray> values;
    LaneMask mask = 0;
    unsigned rank = 0;
    unsigned cluster_blocks = 1;
    /// Shared addresses may hold a rank, as those of a converted trace do.
    bool takes_ranks = false;
    bool commits = false;  ///< A wgmma closes its group.
  };

  explicit ArgumentForm(const Action& action) : action_(&action) {}

  /// Takes a tensor map's name, an address, or an argument's word and value; false if the next word
  /// is none of those.
  bool take(Words& words, Variables variables, const NamedMaps& maps);
  /// Checks that the action has all that it needs, and nothing that it cannot take.
  void check() const;

  const Action& action() const { return *action_; }
  bool empty() const;
  /// Bit i is set if some argument uses variable i.
  std::uint64_t variables() const;
  /// The opcode of a copy or of an mbarrier instruction with these arguments.
  std::string opcode() const;

  /// Fills in as many sets as the operation has. They point into `lanes`.
  void evaluate(const Context& context, std::array<LaneAddresses, 2>& sets,
                std::array<LaneArray, 2>& lanes) const;

 private:
  class Evaluation;

  bool has(Argument argument) const { return !values_[argument].empty(); }
  void read_value(Argument argument, Words& words, Variables variables);
  void check_tile() const;

  const Action* action_;
  std::optional<NamedMap> map_;
  EnumArray<Argument, std::vector<LaneExpression>> values_;
};

/// The ClusterAddress of a shared address that a line gives, in the block of rank `peer` if it
/// names one.
ClusterAddress address_in_cluster(Address address, std::optional<Address> peer,
                                  const ArgumentForm::Context& context);

}  // namespace gpusim
