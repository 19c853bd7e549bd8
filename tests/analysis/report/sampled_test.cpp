#include <nlohmann/json.hpp>
#include <sstream>

#include "base/text.hpp"
#include "gpusim/report.hpp"
#include "gpusim/totals.hpp"
#include "support/catch.hpp"
#include "support/metrics_with.hpp"
#include "support/screens.hpp"

namespace gpusim {
namespace {

using nlohmann::json;
using enum Sampling::Method;

/// A launch of 100 us and 1,000 warp instructions. Unless it ran in full, its time is an estimate.
KernelResult launch_sampled(std::uint64_t number, const Sampling& sampling) {
  KernelResult result{.kernel = {.name = "layer", .number = number}};
  result.kernel.warp_instructions = 1000;
  result.metrics = metrics_with(kernel_metrics(), {{"time_us", 100},
                                                   {"cycles", 200},
                                                   {"active_cycles", 200},
                                                   {"instructions", 1000},
                                                   {"lanes_per_instruction", 32},
                                                   {"warp_cycles", 400},
                                                   {"use.dram", 80},
                                                   {"dram.read.bytes", 512}});
  result.resources = {{"use.dram", "DRAM bandwidth", 80}};
  result.bottleneck = {"DRAM bandwidth", "At 80% of peak."};
  result.instructions = {
      {.text = "LDG", .metrics = metrics_with(instruction_metrics(), {{"warp_cycles", 200}})}};
  result.sampling = sampling;
  if (sampling.method != Full) {
    result.metrics = estimated(result.metrics, {{"time_us", {99, 102}},
                                                {"cycles", {198.5, 203.5}},
                                                {"active_cycles", {198, 204}},
                                                {"use.dram", {78, 81}},
                                                {"dram.read.bytes", {500, 520}}});
    Metrics& of_load = result.instructions[0].metrics;
    of_load = estimated(of_load, {{"warp_cycles", {196, 204}}});
  }
  return result;
}

std::vector<KernelResult> sampled_launches() {
  return {launch_sampled(1, {Part, 200}), launch_sampled(2, {Reused, 0, 1}),
          launch_sampled(3, {Full, 1000, 0, "its blocks differ"})};
}

template <typename MakeReport>
std::string sampled_report(MakeReport make) {
  const RunDescription run{.trace = "app.gtrace",
                           .kernels_in_trace = 3,
                           .kernels_chosen = 3,
                           .config = Config::load("h100"),
                           .sampled = true};
  ProgramResult program{.time_us = 300, .kernel_time_us = 300};
  program.intervals = {.time_us = {298, 304}, .kernel_time_us = {298, 304}};
  std::ostringstream out;
  const std::unique_ptr<RunReport> report = make(out, run);
  for (const KernelResult& result : sampled_launches()) {
    report->add(result);
    program.steps.push_back({.kernel = result.kernel.number,
                             .start_us = 100 * static_cast<double>(program.steps.size()),
                             .time_us = 100,
                             .time_us_interval = result.metrics.interval("time_us")});
  }
  report->add_program(program);
  report->finish();
  return out.str();
}

/// A column's cells, joined by "|".
std::string column_of(const std::string& csv, std::string_view heading) {
  const std::vector<std::string_view> lines = split(trim(csv), '\n');
  const std::vector<std::string_view> headings = split(lines.front(), ',');
  std::vector<std::string> cells;
  for (const std::string_view line : std::span(lines).subspan(1)) {
    const std::vector<std::string_view> row = split(line, ',');
    REQUIRE(row.size() == headings.size());
    cells.emplace_back(row.at(std::ranges::find(headings, heading) - headings.begin()));
  }
  return join(cells, "|");
}

TEST_CASE("Totals add the ends of intervals, and leave exact figures exact") {
  const WorkloadTotals totals = total_of(sampled_launches());
  CHECK(totals.metrics.interval("time_us") == Interval{298, 304});
  CHECK_FALSE(totals.metrics.interval("instructions"));
  CHECK_FALSE(totals.metrics.interval("lanes_per_instruction"));
  const Interval use = totals.metrics.interval("use.dram").value_or(Interval{});
  CHECK(std::abs(use.low - (78 + 78 + 80) / 3.0) < 1e-9);
  CHECK(std::abs(use.high - (81 + 81 + 80) / 3.0) < 1e-9);
  CHECK(totals.sampling.value_or(SamplingTotals{}).simulated_instructions == 1200);
  CHECK(total_of({sampled_launches().back()}).metrics.intervals().empty());
}

TEST_CASE("A mean of exact rates is an estimate if its weights are") {
  const auto launch = [](double occupancy) {
    const Metrics metrics = metrics_with(
        kernel_metrics(), {{"active_cycles", 100}, {"occupancy.theoretical", occupancy}});
    return KernelResult{.metrics = estimated(metrics, {{"active_cycles", {90, 110}}})};
  };
  // Weights of 110 and 90 give 47.5.
  CHECK(total_of({launch(25), launch(75)}).metrics.interval("occupancy.theoretical") ==
        Interval{47.5, 52.5});
  CHECK_FALSE(total_of({launch(25), launch(25)}).metrics.interval("occupancy.theoretical"));
}

TEST_CASE("The screen marks each estimate, and says what was simulated") {
  const std::string screen = unwrapped(sampled_report(
      [](std::ostream& out, const RunDescription& run) { return terminal_report(out, run); }));
  CHECK_THAT(screen, contains("Time ~100 us +/-2.0%: ~200 cycles"));
  CHECK_THAT(screen, contains("Sampled cut short: 20% of its warp instructions were simulated"));
  CHECK_THAT(screen, contains("Sampled reused: it matches launch 1"));
  CHECK_THAT(screen, contains("At ~80% of peak."));
  CHECK_THAT(screen, contains("DRAM bandwidth Margins: up to 2.0 points for percentages."));
  CHECK_THAT(screen, contains("~50% 0x0000 LDG 0 Margins: up to 1.0 points"));
  CHECK_THAT(screen,
             contains("Time 100 us: 200 cycles, of which 0 are launch overhead Sampled "
                      "simulated in full: its blocks differ Bottleneck DRAM bandwidth. At 80%"));
  CHECK_THAT(screen, contains("Total 3 ~300 us 100% ~1.50 KiB"));
  CHECK_THAT(
      screen,
      contains("40% of the warp instructions were simulated. Launches: 1 reused, 1 "
               "cut short, 1 in full. The costliest in full is #3 layer: its blocks differ."));
  CHECK_THAT(screen, contains("Program ~300 us +/-1.4%"));
}

TEST_CASE("The JSON has each estimate's interval beside it") {
  const json result = json::parse(sampled_report(json_report));
  CHECK(result.at("sampled") == true);
  const json& first = result.at("kernels").at(0);
  CHECK(first.at("metrics").at("cycles") == 200);
  CHECK(first.at("intervals").at("cycles").dump() == "[198,204]");
  CHECK_FALSE(first.at("intervals").contains("instructions"));
  CHECK(first.at("instructions").at(0).at("intervals").dump() == R"({"warp_cycles":[196,204]})");
  CHECK(result.at("kernels").at(1).at("sampling").at("like") == 1);
  CHECK_FALSE(result.at("kernels").at(2).contains("intervals"));
  const json& program = result.at("program");
  CHECK(program.at("intervals").at("elapsed.kernels_us") == json::array({298, 304}));
  CHECK(program.at("steps").at(1).at("intervals").dump() ==
        R"({"dram_read_bytes":[500,520],"start_us":[99.0,102.0],"time_us":[99.0,102.0]})");
  CHECK(result.at("sampling").at("costliest_full").at("number") == 3);
}

TEST_CASE("Each CSV has the ends of the intervals, and empty cells for what is exact") {
  const std::string kernels = sampled_report(kernel_csv_report);
  CHECK(column_of(kernels, "sampling") == "part|reused|full");
  CHECK(column_of(kernels, "time_us.high") == "102|102|");
  CHECK(column_of(kernels, "instructions.low") == "||");
  CHECK(column_of(sampled_report(instruction_csv_report), "warp_cycles.low") == "196|196|");
  CHECK(column_of(sampled_report(step_csv_report), "start_us.high") == "|102|204");
}

TEST_CASE("The timeline marks the spans whose length is an estimate") {
  const json timeline = json::parse(sampled_report(
      [](std::ostream& out, const RunDescription& run) { return timeline_report(out, run, {}); }));
  std::map<int, json> spans;
  for (const json& event : timeline.at("traceEvents")) {
    if (event.at("ph") == "X") {
      spans[event.at("args").at("launch")] = event;
    }
  }
  CHECK(spans.at(2).at("name") == "~layer");
  CHECK(spans.at(2).at("args").at("time, estimated") == "~100 us +/-2.0%");
  CHECK(spans.at(3).at("name") == "layer");
  CHECK(spans.at(3).at("args").at("start, estimated") == "~200 us +/-2.0%");
}

}  // namespace
}  // namespace gpusim
