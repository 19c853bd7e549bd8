#include <sstream>

#include "base/kernel_name.hpp"
#include "base/text.hpp"
#include "gpusim/report.hpp"
#include "render/layout.hpp"
#include "report/kernel_screen.hpp"
#include "report/time_charts.hpp"
#include "sites/waste.hpp"
#include "support/catch.hpp"
#include "support/metrics_with.hpp"

namespace gpusim {
namespace {

KernelResult sample_result(const std::string& name = "_Z9transposePfPKfi", double cycles = 19800) {
  KernelResult result;
  result.kernel = {.name = name, .number = 3, .grid = {32, 32}, .block = {32, 8}};
  result.metrics = metrics_with(kernel_metrics(), {{"cycles", cycles},
                                                   {"active_cycles", cycles - 4000},
                                                   {"time_us", cycles / 1980},
                                                   {"warp_cycles", 1000},
                                                   {"global.load.requests", 1000},
                                                   {"global.load.sectors", 32000},
                                                   {"global.load.ideal_sectors", 4000},
                                                   {"global.load.l1_hit_sectors", 8000},
                                                   {"dram.read.bytes", 3 << 20}});
  result.occupancy = {8, 64, 64, "threads"};
  result.resources = {{"", "DRAM", 81}, {"", "tensor cores", 0}};
  result.stalls = {{"", "waiting for memory", 90}, {"", "issuing", 10}};
  result.bottleneck = Bottleneck{"DRAM", "It is busy.", {}, {{"DRAM", 1}}};
  const auto instruction = [](const std::map<std::string_view, double>& values) {
    return metrics_with(instruction_metrics(), values);
  };
  result.instructions = {
      {0x10, "LDS R1, [R2]", "shared", "/src/tile.cu", 7,
       instruction({{"warp_cycles", 250}, {"wavefronts", 64}, {"conflict_degree", 32}})},
      {0x20, "@P0 LDG.E R3, [R4.64]", "global", "/src/tile.cu", 12,
       instruction({{"warp_cycles", 750},
                    {"requests", 1000},
                    {"sectors", 32000},
                    {"ideal_sectors", 4000},
                    {"sectors_per_request", 32}})},
  };
  result.allocations = {
      {"input", 0x1000, 1 << 22, metrics_with(allocation_metrics(), {{"read.sectors", 65536}})}};
  return result;
}

RunDescription sample_run(std::size_t kernels) {
  return {"app.gtrace", "native", {}, kernels, kernels, Config::load("h100")};
}

/// Every line with each run of spaces as one, so that a test need not count columns.
std::string squeezed(const std::string& text) {
  std::string result;
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string_view> words = split_words(line);
    result += join({words.begin(), words.end()}, " ") + "\n";
  }
  return result;
}

std::size_t widest_line(const std::string& text) {
  std::size_t widest = 0;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    widest = std::max(widest, width_of(line));
  }
  return widest;
}

TEST_CASE("Kernel names lose their return type, namespaces and parameters") {
  CHECK(short_kernel_name("_Z6vecAddIfEvPT_S1_S1_i") == "vecAdd<float>");
  CHECK(short_kernel_name("void a::(anonymous namespace)::f<b::C<(1>0)>, 2>(int)") ==
        "f<C<(1>0)>, 2>");
  CHECK(base_kernel_name("enable_if<!T7, void>::type kernel<int, float>(T13)") == "kernel");
  CHECK(base_kernel_name("void at::<unnamed>::fill<flo...") == "fill");
  CHECK(base_kernel_name("my kernel") == "my kernel");
}

TEST_CASE("A kernel's screen says where its time and bytes went") {
  const std::string screen = squeezed(kernel_screen(sample_result(), {}));
  CHECK_THAT(screen, contains("Kernel 3: transpose(float*, float const*, int)"));
  CHECK_THAT(screen, contains("Time 10.0 us: 19,800 cycles, of which 4,000 are launch overhead"));
  CHECK_THAT(screen, contains("Bottleneck DRAM. It is busy."));
  CHECK_THAT(screen, contains("8 blocks (64 of 64 warps) an SM, limited by threads"));
  CHECK_THAT(screen, contains("global load 1,000 32,000 sectors 32.0 4.0 25%"));
  CHECK_THAT(screen, contains("DRAM 3.00 MiB 0 B 315 GB/s"));
  CHECK_THAT(screen, contains("81% ########.. DRAM 90% #########. waiting for memory"));
  CHECK_THAT(screen, contains("75% 0x0020 @P0 LDG.E R3, [R4.64] tile.cu:12 0 32.0 (4.0)\n"
                              "25% 0x0010 LDS R1, [R2] tile.cu:7 0 32-way"));
  CHECK_THAT(screen, contains("input 4.00 MiB 2.00 MiB"));
  CHECK_THAT(screen, !contains("tensor"));
  CHECK_THAT(kernel_screen(sample_result(), {.rows = 1}), !contains("LDS R1"));
}

TEST_CASE("Waste is added up by source line, and mentioned only when it is large") {
  const auto load = [](std::uint32_t line, double wavefronts, double ideal) {
    const Metrics metrics = metrics_with(
        instruction_metrics(),
        {{"requests", ideal}, {"wavefronts", wavefronts}, {"ideal_wavefronts", ideal}});
    return InstructionResult{0, "@P1 LDS.64 R1, [R2]", "shared", "a.cu", line, metrics};
  };
  KernelResult result;
  result.instructions = {load(5, 50, 10), load(9, 40, 10), load(9, 40, 10), load(2, 70, 70)};
  CHECK(describe_waste(result) ==
        std::vector<std::string>{"50% of shared wavefronts, by bank conflicts. Worst: LDS at "
                                 "a.cu:9 takes 4 wavefronts a request where 1 would do."});
  result.instructions.push_back(load(3, 801, 801));
  CHECK(describe_waste(result).empty());
}

TEST_CASE("An incomplete kernel gets a notice and no verdict") {
  KernelResult result = sample_result();
  result.notes = {{Note::Level::Incomplete, "Bulk copies were not recorded."}};
  const std::string screen = squeezed(kernel_screen(result, {}));
  CHECK_THAT(screen, contains("!!!\nINCOMPLETE Bulk copies were not recorded.\n!!!"));
  CHECK_THAT(screen, contains("no verdict"));
  CHECK_THAT(screen, !contains("It is busy"));
}

TEST_CASE("Long and odd names stay text, within the screen") {
  const std::string odd = "\x1b[2J\n" + std::string(300, 'x') + "\xff";
  KernelResult result = sample_result(odd);
  result.instructions[0].text = odd;
  result.instructions[0].source_file = odd;
  result.allocations[0].name = odd;
  result.notes = {{Note::Level::Warning, odd}};
  std::ostringstream out;
  const RunDescription run = sample_run(50);
  const auto report = terminal_report(out, run, {});
  report->add(result);
  report->finish();
  CHECK(widest_line(out.str()) == kScreenWidth);
  CHECK(out.str().find_first_of("\x1b\xff") == std::string::npos);
}

TEST_CASE("Many launches are added up by name, and the longest is shown") {
  std::ostringstream out;
  RunDescription run = sample_run(301);
  run.config.set("sm.count", "7");
  run.caches = Caches::Carried;
  const auto report = terminal_report(out, run, {});
  KernelResult small = sample_result("small");
  small.notes = {{Note::Level::Incomplete, "Lost."}};
  for (int launch = 0; launch < 300; ++launch) {
    report->add(small);
  }
  report->add(sample_result("large", 1980000));
  report->finish();
  const std::string text = squeezed(out.str());
  CHECK_THAT(text, contains("GPU h100 with sm.count=7 (derived from h100)\nCaches carried"));
  CHECK_THAT(text, contains("small 300 unknown 900 MiB INCOMPLETE\n"
                            "large 1 1.00 ms 3.00 MiB #3 DRAM\n"
                            "Total 301 unknown"));
  CHECK_THAT(text, contains("INCOMPLETE Kernel 3 and 299 more: Lost."));
  CHECK_THAT(text, contains("Kernel 3: large"));
  CHECK_THAT(text, !contains("Kernel 3: small"));
}

TEST_CASE("JSON has whole counts, and survives a name that is not UTF-8") {
  std::ostringstream out;
  const RunDescription run = sample_run(1);
  const auto report = json_report(out, run);
  report->add(sample_result("a\xff\"b"));
  report->finish();
  CHECK_THAT(out.str(), contains(R"({"name":"a\ufffd\"b",)"));
  CHECK_THAT(out.str(), contains(R"("metrics":{"cycles":19800,)"));
  CHECK_THAT(out.str(), contains(R"("time_us":10.0,)"));
}

TEST_CASE("A timeline is drawn in GB/s and in percent of the warp slots") {
  Config config = Config::load("h100");
  config.set("sm.clock", "1GHz");
  const double half_of_the_slots = 132 * 32;
  const auto charts = draw_timeline(
      {{.cycles = 100, .resident_warps = half_of_the_slots, .l2_bytes = 300'000}}, config.gpu());
  // One point, in the middle of the slice: at the top of an axis to 3,000, and halfway up to 100.
  CHECK_THAT(charts.at(0).frame, contains(">3k<"));
  CHECK_THAT(charts.at(0).data, contains("m+204.5+63.5\""));
  CHECK_THAT(charts.at(1).data, contains("m+203+133.5\""));
}

TEST_CASE("Steps too short to see are drawn as one, and a launch is drawn apart") {
  ProgramResult program{.time_us = 1000};
  program.steps = {{.start_us = 0, .time_us = 0.1},
                   {.start_us = 0.1, .time_us = 0.1},
                   {.start_us = 500, .time_us = 250, .launch_us = 50}};
  LaunchNames names;
  for (int launch = 0; launch < 3; ++launch) {
    names.add(sample_result("k"));
  }
  const auto lanes = draw_lanes(tracks_by_engine(program).at(0), program, {program, names});
  REQUIRE(lanes.size() == 1);
  CHECK_THAT(lanes[0], contains(R"(d="M0.00 0h0.05v1h-0.05zM55.00 0h20.00v1h-20.00z"><title>k<)"));
  CHECK_THAT(lanes[0], contains(R"(d="M50.00 0h5.00v1h-5.00z"><title>Launch overhead or gap<)"));
}

TEST_CASE("A program that links the library can write the reports of a run") {
  const Trace trace = Trace::open("traces/h100/latency_l1.gtrace");
  const Config config = Config::load("h100");
  const RunDescription run = describe_run("app", trace, config, {});
  std::ostringstream out;
  const auto report = terminal_report(out, run);
  report->add_program(
      simulate(trace, config, {}, [&](const KernelResult& result) { report->add(result); }));
  report->finish();
  CHECK_THAT(squeezed(out.str()), contains("Trace app (native, 1 kernel)\nGPU h100\n"));
  CHECK_THAT(squeezed(out.str()), contains("Bottleneck latency"));
}

}  // namespace
}  // namespace gpusim
