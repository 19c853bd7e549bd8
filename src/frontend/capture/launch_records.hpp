// The records of one launch, as the tracer wrote them, sorted into warps.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "capture/record_batches.hpp"
#include "capture/record_files.hpp"

namespace gpusim::capture {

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

/// The lowest and highest addresses that a launch accessed in its window of local memory. If it
/// accessed none, they are the wrong way round.
struct LocalRange {
  Address lowest = kWindowBytes;
  Address highest = 0;
};

/// Holds one batch of consecutive warps at a time, so a launch may be larger than memory.
class LaunchRecords {
 public:
  /// Throws InputError if the files are cut off or damaged.
  LaunchRecords(const RecordFiles& files, LaunchExtent extent,
                std::size_t batch_bytes = std::size_t{16} << 20);

  std::uint64_t warp_count() const { return extent_.blocks * extent_.warps_per_block; }
  /// In program order, and valid until the next call. Warps are numbered block by block, and are
  /// fastest to ask for in that order.
  std::span<const Record> of_warp(std::uint64_t warp);
  /// Each instruction's first record of each kind, in the order of warps and then of time.
  std::span<const Record> firsts() const { return firsts_; }
  const LocalRange& local_range() const { return local_range_; }
  /// As the launch saw it; empty if it was not recorded.
  std::span<const std::uint8_t> constant_bank(unsigned bank) const { return banks_.at(bank); }
  /// What global memory held there when the launch ended; empty if it was not recorded.
  std::span<const std::uint8_t> tensor_map_at(Address address) const;
  /// How many were left out because they came from code outside the kernel's own.
  std::uint64_t outside_count() const { return outside_count_; }

 private:
  struct First {
    std::uint64_t warp = 0;
    std::uint64_t position = 0;
    std::vector<record::Word> words;
  };

  /// Nothing for a record that is no execution, or comes from code outside the listing.
  std::optional<std::uint32_t> place_of(const Record& record) const;
  /// Nothing for a record from outside the grid.
  std::optional<std::uint64_t> warp_of(const Record& record) const;
  void read_contents(const Record& record);
  void take_note_of(const Record& record, std::uint32_t place, std::uint64_t warp);
  void list_firsts();
  void cut_into_batches(std::span<const std::uint64_t> group_bytes, std::uint64_t warps_in_group,
                        std::size_t batch_bytes);
  std::size_t batch_of(std::uint64_t warp) const;
  void sort_batch(std::uint64_t first_warp, std::uint64_t end_warp);

  LaunchExtent extent_;
  /// The first warp of each batch, and then the count of warps.
  std::vector<std::uint64_t> batch_starts_;
  std::optional<RecordBatches> batches_;  ///< If there are several.

  // The batch in memory.
  std::optional<std::size_t> batch_;
  std::vector<record::Word> words_;
  std::vector<Record> records_;
  std::vector<std::size_t> warp_starts_;

  std::vector<std::vector<First>> firsts_by_place_;
  std::vector<Record> firsts_;
  LocalRange local_range_;
  std::array<std::vector<std::uint8_t>, record::kAddressBank + 1> banks_;
  std::map<Address, std::vector<std::uint8_t>> tensor_maps_;
  std::uint64_t outside_count_ = 0;
};

}  // namespace gpusim::capture
