// Text that is read on several threads must give the same trace, or the same error.
#include "trace/read_ahead.hpp"

#include <random>

#include "gpusim/error.hpp"
#include "support/catch.hpp"
#include "support/kernel_builder.hpp"
#include "support/scratch_folder.hpp"

using namespace gpusim;
using namespace gpusim::test;

namespace {

/// The bytes of the native trace that the file is read into, or else the error.
std::string outcome_of_reading(const std::string& path, unsigned threads) {
  try {
    const Trace trace = Trace::open(path, {.threads = threads});
    const File& file = trace.file().bytes();
    std::vector<std::uint8_t> bytes(file.size());
    file.read_at(0, bytes);
    return {bytes.begin(), bytes.end()};
  } catch (const InputError& error) {
    return std::string("error: ") + error.what();
  }
}

/// Returns the error, if there is one.
std::string check_any_threads_agree(const std::string& text) {
  const ScratchFolder folder;
  const std::string path = folder.write("trace", text);
  const std::string alone = outcome_of_reading(path, 1);
  const bool same = outcome_of_reading(path, 3) == alone;
  CHECK(same);
  return alone.starts_with("error: ") ? alone : "";
}

/// Strides, scattered lanes, partial masks, a copy in two lines, and code that is first seen late.
KernelScript varied_kernel() {
  const std::vector code{op("IADD3", {0}, {1}),   op("LDG.E", {2}, {0}), op("LDS", {3}, {0}),
                         op("LDGSTS.E", {}, {0}), op("FMUL", {4}, {2}),  op("EXIT")};
  return {launch(400, 128), code, [](WarpScript& warp) {
            std::minstd_rand random(warp.number() + 1);
            for (std::uint64_t round = 0; round <= warp.number() % 5; ++round) {
              LaneArray scattered{};
              std::ranges::generate(scattered, [&] { return (1 << 20) + random() % 9999 * 4; });
              warp.run(0);
              warp.access(1, scattered, static_cast<LaneMask>(random()) | 1U);
              warp.access(2, strided(round * 128, 4 << warp.number() % 3));
              warp.access(3, strided(4096, 4));
            }
            warp.run(warp.block() > 300 ? 4 : 5, 5);
          }};
}

std::string varied_text(TraceFormat format) {
  const ScratchFolder folder;
  make_trace(varied_kernel()).save(folder.path() / "saved", format);
  std::string text = folder.read(format == TraceFormat::Text ? "saved" : "saved/kernel-1.traceg");
  REQUIRE(text.size() > 4 * ReadAhead::kPieceBytes);
  return text;
}

std::size_t line_start_near(const std::string& text, double fraction) {
  return text.find('\n', static_cast<std::size_t>(fraction * static_cast<double>(text.size()))) + 1;
}

/// Takes a warp that is a line "warp N" and then N lines.
class CountingParser final : public ReadAhead::Parser {
  std::optional<WarpId> read_warp(std::string_view line, LineReader& lines,
                                  ExecutionLog& log) override {
    if (!line.starts_with("warp ")) {
      return std::nullopt;
    }
    const auto count = static_cast<std::uint32_t>(std::stoul(std::string(line.substr(5))));
    for (std::uint32_t done = 0; done < count; ++done) {
      lines.next();
      log.append_run(0, 1, kAllLanes);
    }
    return WarpId{.warp = count};
  }
};

}  // namespace

TEST_CASE("every warp is read ahead once, wherever the pieces are cut") {
  constexpr std::uint32_t kWarps = 4000;
  std::string text = "heading\n";
  for (std::uint32_t warp = 0; warp < kWarps; ++warp) {
    text += "warp " + std::to_string(warp % 7) + "\n";
    for (std::uint32_t line = 0; line < warp % 7; ++line) {
      text += std::string(warp % 190, 'x') + "\n";
    }
  }
  const ScratchFolder folder;
  LineReader lines(File::open(folder.write("warps", text)));
  TraceWriter trace;
  KernelWriter kernel(trace, launch(kWarps, 32));
  kernel.add_instruction(op("NOP"));
  lines.next();
  ReadAhead ahead(lines, 3, [] { return std::make_unique<CountingParser>(); });
  for (std::uint32_t warp = 0; warp < kWarps; ++warp) {
    lines.next();
    REQUIRE(lines.line_number() == 2 + warp + kernel.info().warp_instructions);
    REQUIRE(ahead.find_warp() == WarpId{.warp = warp % 7});
    ahead.take_warp({.block = warp}, kernel);
  }
  CHECK_FALSE(lines.next());
}

TEST_CASE("a large text trace is read the same on any number of threads") {
  const std::string text = varied_text(GENERATE(TraceFormat::Text, TraceFormat::AccelSim));
  CHECK(check_any_threads_agree(text).empty());

  SECTION("with two faults") {
    std::string faulty = text;
    faulty.insert(line_start_near(text, 0.9), "second fault\n");
    faulty.insert(line_start_near(text, 0.6), "first fault\n");
    CHECK(check_any_threads_agree(faulty).find("first") != std::string::npos);
  }
  SECTION("cut off, or with a line left out or repeated") {
    for (const double place : {0.45, 0.7, 0.85}) {
      const std::size_t start = line_start_near(text, place);
      const std::size_t end = text.find('\n', start) + 1;
      check_any_threads_agree(text.substr(0, start + 3));
      check_any_threads_agree(text.substr(0, start) + text.substr(end));
      check_any_threads_agree(text.substr(0, end) + text.substr(start));
    }
  }
}

TEST_CASE("a line that changes what later lines mean is heeded on any number of threads") {
  std::string text = "kernel grid 9000 block 64\nlet start = 4096\ndefine 0 load global\n";
  for (unsigned block = 0; block < 9000; ++block) {
    text += block == 6000 ? "let start = 8192\n" : "";
    text += block == 8000 ? "store global 64\n" : "";
    text += "block " + std::to_string(block) + " warp 1\n";
    text += "run 0 start + gid * 4  # A comment that makes the file long enough for threads.\n";
  }
  CHECK(check_any_threads_agree(text).empty());
}

TEST_CASE("lines for many warps are expanded the same on any number of threads") {
  const std::string script =
      "kernel grid 3000 block 200\nrepeat 4\nload global 0x1000\ncompute\n"
      "store global gid * gid % 9973 * 4 if lane % 3\nend\n";
  CHECK(check_any_threads_agree(script).empty());
  const std::string error = check_any_threads_agree(script + "load global 64 / (2000 - block)\n");
  CHECK(error.find("warp 0 of block 2000") != std::string::npos);
}
