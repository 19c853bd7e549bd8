#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>

#include "../record_format.hpp"

namespace gpusim::capture::tracer {

/// Writes pieces of launches' records, and asks `gpusim capture` to pack them. Not thread-safe.
class PieceWriter {
 public:
  /// First waits while too many earlier ones are still unpacked. Throws std::system_error.
  void write(std::uint64_t launch_number, std::uint64_t piece, std::span<const record::Word> words);

 private:
  void wait_for_packing();

  std::deque<std::string> latest_;  ///< The paths of those that may not have been packed yet.
};

}  // namespace gpusim::capture::tracer
