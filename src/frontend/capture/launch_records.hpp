// The records of one launch, as the tracer wrote them, sorted into warps.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "capture/record_format.hpp"
#include "isa/instruction.hpp"
#include "isa/lanes.hpp"

namespace gpusim::capture {

constexpr unsigned kMostValueBytes = 4 * record::kMostColumns;
using LaneValues = std::array<std::array<std::uint8_t, kMostValueBytes>, kWarpSize>;

/// One execution of a patched instruction. A view into a LaunchRecords.
struct Record {
  const record::Word* words = nullptr;
  std::uint32_t place = 0;  ///< Of the instruction in the kernel's code.
  LaneMask mask = 0;

  record::Kind kind() const;
  std::uint32_t detail() const;
  /// For a record of a wait at a barrier.
  BarrierFields barrier() const {
    return {static_cast<std::uint8_t>(detail() % 16), true, detail() / 16};
  }
  unsigned set_count() const;
  /// Fills in the active lanes.
  void read_addresses(unsigned set, LaneArray& addresses) const;
  /// How many times 32 bits each lane's value has; 0 if it was not recorded.
  unsigned value_columns() const {
    return kind() <= record::Kind::Local || kind() == record::Kind::Remote ? detail() : 0;
  }
  /// Fills in what a load of that many bytes read, and returns the lanes for which that is known.
  LaneMask read_values(unsigned bytes, LaneValues& values) const;
  /// Whether this record repeats the earlier one's access, with some or all of its lanes.
  bool repeats(const Record& earlier) const;
};

/// Where some consecutive instructions of a listing were loaded.
struct LoadedCode {
  std::uint64_t address = 0;
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

struct LaunchExtent {
  std::vector<LoadedCode> code;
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
  /// As the launch saw it; empty if it was not recorded.
  std::span<const std::uint8_t> constant_bank(unsigned bank) const { return banks_.at(bank); }
  /// What global memory held there when the launch ended; empty if it was not recorded.
  std::span<const std::uint8_t> tensor_map_at(Address address) const;
  /// How many were left out because they came from code outside the kernel's own.
  std::uint64_t outside_count() const { return outside_count_; }

 private:
  void read_contents(const Record& record);

  std::shared_ptr<const record::Word> mapping_;
  std::vector<Record> records_;
  std::vector<std::size_t> warp_starts_;
  std::array<std::vector<std::uint8_t>, record::kAddressBank + 1> banks_;
  std::map<Address, std::vector<std::uint8_t>> tensor_maps_;
  std::uint64_t outside_count_ = 0;
};

}  // namespace gpusim::capture
