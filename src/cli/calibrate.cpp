#include <fmt/core.h>

#include <map>

#include "base/lists.hpp"
#include "base/output_file.hpp"
#include "base/text.hpp"
#include "cli/log.hpp"
#include "cli/subcommands.hpp"
#include "gpusim/calibrate.hpp"

namespace gpusim::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDescription = R"(
Measures the first visible NVIDIA GPU with small probes, and writes a complete config for it. Each
value says whether it is published, measured, fitted or estimated. It needs the CUDA toolkit and an
idle GPU; with Nsight Compute, the launch overhead is measured too.

Examples:
  gpusim calibrate -o my-gpu.toml
  CUDA_VISIBLE_DEVICES=1 gpusim calibrate -o my-gpu.toml --keep-rows my-gpu.csv
  gpusim calibrate -o my-gpu.toml --from my-gpu.csv      again, with no GPU
  gpusim calibrate -o a100-here.toml --link-for a100     an A100 in this host
)";

std::string summary_of(const Calibration& calibration) {
  std::map<Setting::Source, std::size_t> counts;
  for (const Setting& setting : calibration.config.settings()) {
    ++counts[setting.source];
  }
  const auto parts = transformed(counts, [](const auto& count) {
    return fmt::format("{} {}", count.second, name_of(count.first));
  });
  return fmt::format("{}: of its values, {}", calibration.gpu, join(parts, ", "));
}

std::string gpu_as_toml(const Arguments& arguments, const Calibration& measured) {
  const Calibration calibration = arguments.has("no-link") ? without_link(measured) : measured;
  return arguments.has("differences") ? differences_as_toml(calibration)
                                      : calibration_as_toml(calibration);
}

int run(const Arguments& arguments) {
  arguments.refuse_together("from", {"keep-rows"});
  arguments.refuse_together("link-for", {"no-link", "differences"});
  const std::optional<std::string> preset = arguments.choice("link-for", Config::preset_names());
  const std::optional<std::string> from = arguments.value("from");
  OutputFile output(arguments.required("output"),
                    from ? std::vector<fs::path>{*from} : std::vector<fs::path>{});
  const Calibration calibration =
      from ? calibrate(*from) : calibrate_gpu(arguments.value("keep-rows"), standard_log());
  for (const std::string& warning : calibration.warnings) {
    log_warning(warning);
  }
  output.stream() << (preset ? link_as_toml(calibration, *preset)
                             : gpu_as_toml(arguments, calibration));
  output.commit();
  if (!preset) {
    log_note(summary_of(calibration));
  }
  return kExitDone;
}

}  // namespace

Subcommand calibrate_subcommand() {
  return {
      .name = "calibrate",
      .summary = "measure the GPU that is present, and write its config",
      .usage = "-o CONFIG [OPTIONS]",
      .description = kDescription,
      .options = {as_output(
                      {"output,o", "FILE", "where to write the config; - is standard output"}),
                  as_output({"keep-rows", "CSV", "also write what the probes measured"}),
                  {"from", "CSV", "use rows that were kept, and no GPU"},
                  {"differences", "", "write only the values that differ from h100's beyond noise"},
                  {"no-link", "", "keep h100's host link, instead of this host's"},
                  {"link-for", "PRESET",
                   "write that preset with this host's link, instead of this GPU"}},
      .run = run,
  };
}

}  // namespace gpusim::cli
