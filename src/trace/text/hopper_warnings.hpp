// Finds what a GPU would refuse in a pipeline that a person wrote. The model can time all of it,
// so these are warnings, one for each kind of mistake.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "isa/arguments.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim {

class HopperWarnings {
 public:
  /// For an execution whose arguments have no fault.
  void check(std::span<const TensorMap> maps, const Instruction& instruction, WarpId warp,
             std::span<const LaneAddresses> sets);
  /// After the last execution.
  void add_to(KernelInfo& kernel);

 private:
  enum class Kind : std::uint8_t { Map, Alignment, Count, Room, Bytes, Warpgroup, Commit };

  void check_copy(std::span<const TensorMap> maps, const BulkCopy& copy);
  void check_mbarrier(Address address);
  void check_alignment(std::string_view what, Address value, unsigned alignment);

  std::map<Kind, std::string> found_;
  std::vector<bool> maps_checked_;
  std::uint64_t shared_end_ = 0;  ///< Of all that copies and mbarriers reach.
  std::int64_t bytes_expected_ = 0;
  std::int64_t bytes_counted_ = 0;
  std::uint64_t multiplying_warps_ = 0;  ///< A mask, by their numbers in any block.
  bool commits_products_ = false;
};

}  // namespace gpusim
