// Writes Hopper's asynchronous instructions with their arguments, which execution gives and the
// records of mbarriers confirm.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>

#include "capture/slice_executor.hpp"
#include "capture/step_writer.hpp"
#include "capture/tensor_maps.hpp"

namespace gpusim::capture {

class HopperWriter {
 public:
  HopperWriter(const SlicedCode& code, const SliceExecutor& executor, StepWriter& writer,
               TensorMaps& maps)
      : code_(code), executor_(executor), writer_(writer), maps_(maps) {}

  // Call these before the instruction is executed, as it may overwrite its own operands.

  /// For one that leaves no record. `next` is the first that its lanes leave afterwards.
  void write(std::uint32_t place, LaneMask lanes, const Outcome& guard, const Record& next);
  /// For an initialisation or an arrival.
  void write(const Record& record);
  /// For a look at an mbarrier's phase, which succeeds in the lanes of `successes`. `records` are
  /// those that the successes left.
  void write_look(std::uint32_t place, LaneMask lanes, LaneMask successes,
                  std::span<const Record* const> records);

  /// Whether the record's mbarriers may be those that the look at `place` would name now.
  bool has_same_mbarriers(std::uint32_t place, const Record& record) const;

  /// Why the arguments written so far are not whole, if they are not.
  const std::optional<std::string>& fault() const { return fault_; }
  /// Call it after the last warp. It is a fault if an mbarrier never gets the bytes that it
  /// expects.
  void check_bytes();

 private:
  void write_copy(std::uint32_t place, LaneMask lanes, const Record& next);
  void write_mbarriers(std::uint32_t place, LaneMask lanes, LaneMask failures,
                       std::span<const Record* const> records);
  void overrule(std::uint32_t place, const Record& record, sass::LaneSets& sets);
  void write_async_store(std::uint32_t place, LaneMask lanes);
  void write_sets(std::uint32_t place, LaneMask lanes, const sass::LaneSets& sets);
  bool require(std::uint32_t place, const Outcome& outcome, LaneMask lanes);
  void fail(std::string cause);
  void expect_bytes(Address mbarrier, std::int64_t bytes);

  const SlicedCode& code_;
  const SliceExecutor& executor_;
  StepWriter& writer_;
  TensorMaps& maps_;
  /// Bytes expected less bytes sent, by the cluster's first block, a rank and an mbarrier's offset.
  /// None is 0, so a large grid takes no more room than a small one.
  std::map<std::tuple<std::uint64_t, unsigned, std::uint32_t>, std::int64_t> owed_bytes_;
  std::optional<std::string> fault_;
};

}  // namespace gpusim::capture
