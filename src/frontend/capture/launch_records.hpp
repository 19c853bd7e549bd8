// The records of one launch, as the tracer wrote them, sorted into warps.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "capture/record_format.hpp"
#include "isa/lanes.hpp"

namespace gpusim::capture {

/// One execution of a patched instruction. A view into a LaunchRecords.
struct Record {
  const record::Word* words = nullptr;
  std::uint32_t place = 0;  ///< Of the instruction in the kernel's code.
  LaneMask mask = 0;

  record::Kind kind() const;
  std::uint32_t detail() const;
  unsigned set_count() const;
  /// Fills in the active lanes.
  void read_addresses(unsigned set, LaneArray& addresses) const;
  /// Whether this record repeats the earlier one's access, with some or all of its lanes.
  bool repeats(const Record& earlier) const;
};

struct LaunchExtent {
  std::uint64_t code_address = 0;
  std::uint32_t instructions = 0;
  std::uint64_t blocks = 0;
  std::uint32_t warps_per_block = 0;
};

class LaunchRecords {
 public:
  /// Maps the file. Throws InputError if it is cut off or damaged.
  LaunchRecords(const std::filesystem::path& path, const LaunchExtent& extent);

  std::uint64_t warp_count() const { return warp_starts_.size() - 1; }
  /// In program order. Warps are numbered block by block.
  std::span<const Record> of_warp(std::uint64_t warp) const;
  std::span<const Record> all() const { return records_; }
  /// How many were left out because they came from code outside the kernel's own.
  std::uint64_t outside_count() const { return outside_count_; }

 private:
  std::shared_ptr<const record::Word> mapping_;
  std::vector<Record> records_;
  std::vector<std::size_t> warp_starts_;
  std::uint64_t outside_count_ = 0;
};

}  // namespace gpusim::capture
