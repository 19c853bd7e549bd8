#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "gpusim/estimate.hpp"

namespace gpusim {

/// A number of sectors or of wavefronts, beside the fewest that could move the same data.
struct AccessCost {
  std::uint64_t taken = 0;
  std::uint64_t ideal = 0;

  std::uint64_t excess() const { return taken - ideal; }
  AccessCost& operator+=(const AccessCost& more) {
    taken += more.taken;
    ideal += more.ideal;
    return *this;
  }
};

/// The instructions with one opcode on one line of source, added up: for example, the copies that
/// loop unrolling makes of a load. Where the line is unknown, a site is a single PC.
struct CodeSite {
  std::string opcode;
  std::string space;  ///< As in InstructionResult; empty if the site may span several.
  std::string source_file;
  std::uint32_t source_line = 0;  ///< 0 when unknown.
  std::uint32_t pc = 0;           ///< Of the first instruction.
  std::size_t places = 1;         ///< Above 1 if a comparison had to treat several sites as one.

  /// The kernel's time without its launch overhead, times the site's share of all warp cycles.
  double time_us = 0;
  std::uint64_t instructions = 0;  ///< Warp instructions executed.
  std::uint64_t requests = 0;      ///< Those that accessed memory.
  AccessCost sectors;
  AccessCost wavefronts;
  double l2_sectors = 0;  ///< Read, written or updated atomically.
  double dram_bytes = 0;  ///< Read from DRAM.

  // For those of the figures above that are estimates.
  std::optional<Interval> time_us_interval;
  std::optional<Interval> l2_sectors_interval;
  std::optional<Interval> dram_bytes_interval;

  /// The wavefronts for shared and constant memory, and the sectors for any other space.
  const AccessCost& cost() const;
  /// Adds the other site's figures to this one's.
  void add(const CodeSite& other);
};

}  // namespace gpusim
