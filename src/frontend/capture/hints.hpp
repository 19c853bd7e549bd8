// Turns what capture_hints.cuh reported into the addresses of constant reads and texture fetches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "capture/launch_records.hpp"
#include "capture/sites.hpp"
#include "isa/sass/listing.hpp"

namespace gpusim::capture {

class Hints {
 public:
  /// Pairs reads with hints. The assembler moves the two apart, but keeps each kind in order.
  Hints(const Listing& listing, const std::vector<Site>& sites);

  bool covers(std::uint32_t place) const { return reads_.contains(place); }
  /// The size of the element that a covered read reads.
  std::uint8_t bytes_at(std::uint32_t place) const { return reads_.at(place).bytes; }

  void start_warp(std::span<const Record> records);
  /// For the warp's next execution of a covered read. Returns the lanes that have an address.
  LaneMask next_addresses(std::uint32_t place, LaneArray& addresses);

 private:
  struct Read {
    std::uint32_t hint_place = 0;
    std::uint8_t bytes = 0;
    std::size_t searched_to = 0;
    const Record* latest = nullptr;
  };

  void pair(const std::vector<std::uint32_t>& reads, const std::vector<const Record*>& hints);

  std::map<std::uint32_t, Read> reads_;
  std::span<const Record> records_;
};

}  // namespace gpusim::capture
