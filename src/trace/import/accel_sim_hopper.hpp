// Recovers the arguments of Hopper's instructions from the lines of tracer version 6.
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "isa/arguments.hpp"
#include "trace/import/accel_sim_code.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim {

/// The values that a line gives after "Val": its destination's, and then each source's.
using RegisterValues = std::vector<LaneArray>;

/// Reads what follows a line's immediates; empty for "NoVal", or if there is nothing.
RegisterValues read_register_values(Tokens& tokens);

/// An execution of one of Hopper's operations, as far as a line's shared parts go.
struct HopperLine {
  const AccelSimFields& fields;
  std::uint32_t place = 0;  ///< In the kernel's code.
  WarpId warp;
  unsigned rank = 0;
  LaneMask mask = 0;
};

class HopperArguments {
 public:
  explicit HopperArguments(KernelWriter& kernel) : kernel_(kernel) {}

  // Each appends what the line stands for. Where the line lacks an argument, the sets are empty.
  void append_copy(const HopperLine& line, Tokens& tokens);
  void append_product(const HopperLine& line);
  void append_mbarrier(const HopperLine& line, const LaneAddresses& addresses,
                       const RegisterValues& values);
  void append_store(const HopperLine& line, const LaneAddresses& addresses);

  /// Adds notes on what was assumed, and on what is missing.
  void add_notes();

 private:
  void append_lanes(const HopperLine& line, const std::array<LaneArray, 2>& lanes);
  void append_without_arguments(const HopperLine& line);

  KernelWriter& kernel_;
  std::set<std::string> lacking_;
  bool has_products_ = false;
  bool has_copies_ = false;
  std::uint64_t split_copies_ = 0;
};

/// The ClusterAddress of a shared address that has its block's rank from bit 24.
inline ClusterAddress from_ranked_address(Address address, unsigned own_rank) {
  return cluster_address(offset_of(address), static_cast<std::uint8_t>(address >> kRankShift),
                         own_rank);
}

}  // namespace gpusim
