// What each place in a kernel's code costs, and which places of two kernels are the same.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "gpusim/results.hpp"

namespace gpusim::what_if {

/// The instructions of one opcode on one line of source, or one instruction if lines are unknown.
struct Site {
  std::string opcode;  ///< Without its modifiers: "LDG".
  std::string source_file;
  std::uint32_t source_line = 0;
  std::uint32_t pc = 0;    ///< Of the first.
  std::size_t places = 1;  ///< More if it stands for several sites, of which this is the first.

  /// Its share of the warps' time, as that share of the kernel's time without the launch overhead.
  double time_us = 0;
  double instructions = 0;
  double sectors = 0;
  double wavefronts = 0;
  double l2_sectors = 0;
  double dram_bytes = 0;

  void add_figures(const Site& more);
};

/// A kernel's time without the launch overhead.
double running_time_us(const Metrics& metrics);

/// The sites of one kernel, added up over its launches.
class Sites {
 public:
  void add(const KernelResult& result);
  /// In the order of the source, or else of the code.
  std::vector<Site> list() const;

 private:
  /// The file, the line, the PC if there is no line, and the opcode.
  std::map<std::tuple<std::string, std::uint32_t, std::uint32_t, std::string>, Site> sites_;
};

struct SitePair {
  std::optional<Site> a;
  std::optional<Site> b;

  double change_us() const { return (b ? b->time_us : 0) - (a ? a->time_us : 0); }
};

/// An edit moves lines and PCs, so sites are paired by opcode: in order if both kernels have as
/// many, or else by line, with those that are left taken as one. The largest change comes first.
std::vector<SitePair> pair_sites(const std::vector<Site>& a, const std::vector<Site>& b);

}  // namespace gpusim::what_if
