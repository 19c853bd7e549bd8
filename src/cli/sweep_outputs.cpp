#include "cli/sweep_outputs.hpp"

#include <fmt/core.h>

#include <array>
#include <iostream>

#include "base/text.hpp"
#include "cli/log.hpp"
#include "cli/standard_output.hpp"
#include "gpusim/error.hpp"

namespace gpusim::cli {
namespace {

namespace fs = std::filesystem;

struct SweepFormat {
  std::string_view option;
  void (*write)(std::ostream&, const sweep::Results&);
};

constexpr std::array<SweepFormat, 4> kSweepFormats = {{
    {"csv", sweep::write_kernel_csv},
    {"workload-csv", sweep::write_workload_csv},
    {"json", sweep::write_json},
    {"html", sweep::write_page},
}};

/// Makes a folder with its parents, and afterwards removes those of them that stayed empty.
class FolderIfNeeded {
 public:
  explicit FolderIfNeeded(const fs::path& folder) {
    std::error_code left_to_the_first_file;
    fs::path so_far;
    for (const fs::path& name : folder) {
      so_far /= name;
      if (fs::create_directory(so_far, left_to_the_first_file)) {
        made_.insert(made_.begin(), so_far);
      }
    }
  }
  FolderIfNeeded(const FolderIfNeeded&) = delete;
  FolderIfNeeded& operator=(const FolderIfNeeded&) = delete;
  ~FolderIfNeeded() {
    std::error_code not_empty;
    for (const fs::path& folder : made_) {
      fs::remove(folder, not_empty);
    }
  }

 private:
  std::vector<fs::path> made_;  ///< The innermost first.
};

void write_plots(const sweep::Results& results, const fs::path& folder,
                 const std::vector<fs::path>& inputs) {
  const std::vector<sweep::Plot> plots = plots_of(results);
  if (plots.empty()) {
    log_warning("there are no plots for --svg, since nothing is varied");
  }
  for (const sweep::Plot& plot : plots) {
    write_file(folder / plot.file, plot.svg, inputs);
  }
}

}  // namespace

Options sweep_output_options() {
  return {
      as_output({"csv", "FILE|-", "write a row for each trace, point and kernel"}),
      as_output({"workload-csv", "FILE|-", "write a row for each trace and point"}),
      as_output({"json", "FILE|-", "write every result as JSON"}),
      as_output({"html", "FILE|-", "write an offline page of plots"}),
      as_output({"svg", "FOLDER", "write each of the page's plots as a file"}),
  };
}

SweepOutputs::SweepOutputs(const Arguments& arguments, const sweep::Plan& plan,
                           const fs::path& study_file)
    : arguments_(arguments), inputs_(input_files(plan)) {
  inputs_.push_back(study_file);
  // The other files may go into the plots' folder too.
  const FolderIfNeeded plot_folder(arguments.value("svg").value_or(""));
  if (const std::optional<std::string> folder = arguments.value("svg")) {
    check_plot_folder(*folder);
  }
  open_files();
}

void SweepOutputs::write(const sweep::Results& results) const {
  const FolderIfNeeded plot_folder(arguments_.value("svg").value_or(""));
  ResultFiles files = open_files();
  for (const SweepFormat& format : kSweepFormats) {
    if (std::ostream* const out = files.stream(std::string(format.option))) {
      format.write(*out, results);
    }
  }
  if (const std::optional<std::string> folder = arguments_.value("svg")) {
    write_plots(results, *folder, inputs_);
  }
  if (!files.takes_standard_output() && results.count(sweep::Status::OtherShard) == 0) {
    std::cout << summary_of(results, output_style());
  } else if (const std::string presets = results.unvalidated_presets(); !presets.empty()) {
    log_warning(presets);
  }
  files.commit();
}

ResultFiles SweepOutputs::open_files() const {
  return {arguments_, {"csv", "workload-csv", "json", "html"}, inputs_};
}

void SweepOutputs::check_plot_folder(const std::string& folder) const {
  if (folder == "-" || folder.ends_with(".svg")) {
    throw InputError("--svg takes a folder for all the plots, not " + quote(folder));
  }
  const OutputFile trial(fs::path(folder) / "plot.svg");
  // The plots' names are not known until the results are.
  for (const SweepFormat& format : kSweepFormats) {
    const fs::path file = resolved(arguments_.value(format.option).value_or(""));
    if (file.extension() == ".svg" && file.parent_path() / "" == resolved(folder) / "") {
      throw InputError(fmt::format("two outputs could both go to {}: --{} and --svg",
                                   quote(arguments_.required(format.option)), format.option));
    }
  }
}

}  // namespace gpusim::cli
