#pragma once

#include <filesystem>
#include <vector>

#include "cli/command_line.hpp"
#include "cli/result_files.hpp"
#include "gpusim/sweep.hpp"

namespace gpusim::cli {

Options sweep_output_options();

/// The files that those options ask for, and the summary unless one of them takes its place.
class SweepOutputs {
 public:
  /// Refuses a bad path at once, but leaves nothing there until write(): a sweep may be killed.
  SweepOutputs(const Arguments& arguments, const sweep::Plan& plan,
               const std::filesystem::path& study_file);

  void write(const sweep::Results& results) const;

 private:
  ResultFiles open_files() const;
  void check_plot_folder(const std::string& folder) const;

  const Arguments& arguments_;
  std::vector<std::filesystem::path> inputs_;
};

}  // namespace gpusim::cli
