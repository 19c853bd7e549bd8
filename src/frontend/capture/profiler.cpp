#include "capture/profiler.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/process.hpp"
#include "base/read_text.hpp"
#include "base/text.hpp"
#include "capture/profile_plan.hpp"
#include "capture/profile_report.hpp"

namespace gpusim::capture {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

std::string explain_failure(const std::string& log) {
  if (log.find("ERR_NVGPUCTRPERM") != std::string::npos) {
    return "this user may not read the GPU's counters. Run as root, or have the driver loaded with "
           "NVreg_RestrictProfilingToAdminUsers=0 (see "
           "https://developer.nvidia.com/ERR_NVGPUCTRPERM)";
  }
  constexpr std::string_view kErrorPrefix = "==ERROR==";
  for (const std::string_view line : split(log, '\n')) {
    if (line.starts_with(kErrorPrefix)) {
      return "Nsight Compute said: " + printable(trim(line.substr(kErrorPrefix.size())));
    }
  }
  return "the program did not make the same launches under Nsight Compute. Fix its seeds and "
         "turn off its autotuning";
}

class Profiler {
 public:
  Profiler(fs::path tool, const Spool& spool, const Journal& journal, const ProfileRequest& request)
      : tool_(std::move(tool)), spool_(spool), journal_(journal), request_(request) {}

  void run(const ProfileRun& plan);
  ProfileResult take() { return std::move(result_); }

 private:
  fs::path report() const { return spool_.folder() / "profile.ncu-rep"; }
  std::string output_of(Words words, const std::string& name) const;
  std::string run_program(const ProfileRun& plan) const;
  std::string raw_page(const Words& options, const std::string& name) const;
  void keep_counters(const std::vector<std::size_t>& rows);

  fs::path tool_;
  const Spool& spool_;
  const Journal& journal_;
  const ProfileRequest& request_;
  ProfileResult result_;
};

std::string Profiler::output_of(Words words, const std::string& name) const {
  words.insert(words.begin(), tool_);
  const fs::path log = spool_.folder() / name;
  run_in_foreground({.words = std::move(words), .log = log});
  return read_text(log);
}

std::string Profiler::run_program(const ProfileRun& plan) const {
  Words metrics = {std::string(kCountMetrics)};
  append(metrics, request_.counters);
  Words words = {"--clock-control", "none", "--target-processes", "all", "--force-overwrite"};
  append(words, {"--export", report(), "--metrics", join(metrics, ",")});
  append(words, plan.options);
  if (request_.stop_when_done) {
    append(words, {"--kill", "yes"});
  }
  append(words, request_.command);
  return output_of(words, "profile.log");
}

std::string Profiler::raw_page(const Words& options, const std::string& name) const {
  Words words = {"--import", report(), "--csv", "--page", "raw", "--print-units", "base"};
  append(words, options);
  return fs::exists(report()) ? output_of(words, name) : "";
}

void Profiler::run(const ProfileRun& plan) {
  const std::string log = run_program(plan);
  const std::vector<ProfiledLaunch> profiled =
      read_profile(raw_page({"--print-kernel-base", "mangled", "--print-metric-instances",
                             "details", "--metrics", std::string(kCountMetrics)},
                            "profile-counts.csv"));
  std::vector<const Launch*> expected;
  for (const std::size_t index : plan.launches) {
    expected.push_back(&journal_.launches[index]);
  }
  const std::vector<const ProfiledLaunch*> pairs = pair_launches(expected, profiled);
  std::vector<std::size_t> rows;
  for (std::size_t index = 0; index < expected.size(); ++index) {
    if (!expected[index]->is_recorded()) {
      continue;
    }
    if (pairs[index] == nullptr || pairs[index]->counts.empty()) {
      result_.problem = explain_failure(log);
      continue;
    }
    write_counts(spool_.counts_of(*expected[index]), pairs[index]->counts);
    rows.push_back(pairs[index] - profiled.data());
  }
  if (!request_.counters.empty() && !rows.empty()) {
    keep_counters(rows);
  }
  fs::remove(report());
}

void Profiler::keep_counters(const std::vector<std::size_t>& rows) {
  const std::string page = raw_page({"--print-kernel-base", "demangled"}, "profile-counters.csv");
  const std::vector<std::string_view> lines = table_lines(page);
  if (lines.size() <= std::ranges::max(rows) + kHeadingLines) {
    result_.problem = "Nsight Compute could not print its report's counters";
    return;
  }
  std::string& table = result_.counters_table;
  if (table.empty()) {
    table = fmt::format("{}\n{}\n", lines[0], lines[1]);
  }
  for (const std::size_t row : rows) {
    table += fmt::format("{}\n", lines[row + kHeadingLines]);
  }
}

}  // namespace

ProfileResult profile(const Spool& spool, const Journal& journal, const ProfileRequest& request) {
  const std::optional<fs::path> tool = find_cuda_tool("ncu");
  if (!tool) {
    return {.problem = "ncu was not found. Install Nsight Compute and put it on the PATH"};
  }
  Profiler profiler(*tool, spool, journal, request);
  for (const ProfileRun& plan : plan_profile_runs(journal, request.profiler_range)) {
    profiler.run(plan);
  }
  return profiler.take();
}

}  // namespace gpusim::capture
