#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "gpusim/error.hpp"

namespace gpusim {

// The rows that the probe program cannot print itself, since Nsight Compute measures them.
constexpr std::string_view kProfiledEmptyKernel = "empty_kernel.profiled";
constexpr std::string_view kReplayWrites = "empty_kernel.replay_writes";

/// A row that a value needs is absent, as when its probe failed or does not suit the GPU.
class MissingRow : public InputError {
 public:
  MissingRow(std::string_view probe, std::string_view parameters);
};

/// What the probes of kernels/probes printed.
class ProbeRows {
 public:
  static constexpr std::string_view kHeader = "probe,parameters,value,unit";

  struct Row {
    std::string probe;
    std::map<std::string, std::string, std::less<>> parameters;
    double value = 0;
  };

  /// Throws InputError.
  explicit ProbeRows(const std::filesystem::path& path);

  bool has(std::string_view probe) const;

  // Rows are chosen by their probe and by any of their parameters, such as "group=sm lines=4".
  // Each of these throws MissingRow if none is chosen.
  std::vector<Row> all(std::string_view probe, std::string_view parameters = "") const;
  /// The rows' values by a parameter that is a whole number.
  std::map<double, double> series(std::string_view probe, std::string_view parameters,
                                  std::string_view varied) const;

 private:
  std::vector<Row> rows_;
};

}  // namespace gpusim
