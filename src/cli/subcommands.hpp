#pragma once

#include <vector>

#include "cli/command_line.hpp"

namespace gpusim::cli {

// Each is defined in the file of its name.
Subcommand calibrate_subcommand();
Subcommand capture_subcommand();
Subcommand compare_subcommand();
Subcommand config_subcommand();
Subcommand convert_subcommand();
Subcommand explain_subcommand();
Subcommand flags_subcommand();
Subcommand info_subcommand();
Subcommand metrics_subcommand();
Subcommand run_subcommand();
Subcommand sensitivity_subcommand();
Subcommand store_subcommand();
Subcommand sweep_subcommand();
Subcommand trace_subcommand();
Subcommand validate_subcommand();

/// In the order that the help lists them.
inline std::vector<Subcommand> subcommands() {
  return {
      run_subcommand(),         trace_subcommand(),   explain_subcommand(),  compare_subcommand(),
      sensitivity_subcommand(), sweep_subcommand(),   store_subcommand(),    info_subcommand(),
      convert_subcommand(),     capture_subcommand(), validate_subcommand(), calibrate_subcommand(),
      flags_subcommand(),       config_subcommand(),  metrics_subcommand(),
  };
}

}  // namespace gpusim::cli
