#include <sstream>

#include "base/text.hpp"
#include "render/csv.hpp"
#include "render/figures.hpp"
#include "render/layout.hpp"
#include "render/progress_bar.hpp"
#include "support/catch.hpp"

namespace gpusim {
namespace {

TEST_CASE("Figures are rounded as a reader would") {
  CHECK(format_bytes(1023) == "1,023 B");
  CHECK(format_bytes(1536) == "1.50 KiB");
  CHECK(format_bytes(64 << 20) == "64.0 MiB");
  CHECK(format_time(35210) == "35.2 ms");
  CHECK(format_bandwidth(2950) == "2,950 GB/s");
  CHECK(format_percent(0.2) == "<1%");
  CHECK(format_percent(99.9) == ">99%");
  CHECK(format_percent(100) == "100%");
  CHECK(format_shape({32, 1, 2}) == "32x1x2");
}

TEST_CASE("Text is cut and wrapped between characters") {
  CHECK(fit("ééééééé", 5) == "éé...");
  CHECK(wrap("ab ", std::string(96, 'x') + " yy") == "ab " + std::string(96, 'x') + "\n   yy\n");
  const std::string lines = wrap("ab ", std::string(500, 'x'));
  CHECK(lines.find('\n') == kScreenWidth);
  for (const std::string_view line : split(lines, '\n')) {
    CHECK(width_of(line) <= kScreenWidth);
  }
}

TEST_CASE("A CSV cell is never a formula, and never more than one cell") {
  CHECK(csv_cell("plain") == "plain");
  CHECK(csv_cell("=1+1") == "'=1+1");
  CHECK(csv_cell("@P0 LDG R1, [R2]") == "\"'@P0 LDG R1, [R2]\"");
  CHECK(csv_cell("say \"a\"\n") == "\"say \"\"a\"\"\\x0a\"");
}

TEST_CASE("The progress bar waits, then gives the time left, and leaves nothing behind") {
  using namespace std::chrono_literals;
  std::ostringstream terminal;
  const ProgressBar::Clock::time_point start;
  ProgressBar bar(&terminal, {}, start);
  bar.update(1, 100, start + 100ms);
  CHECK(terminal.str().empty());
  bar.update(25, 100, start + 30s);
  CHECK_THAT(terminal.str(), contains(" 25%  1 min 30 s left"));
  bar.clear();
  CHECK(terminal.str().ends_with("\r\x1b[K"));
}

}  // namespace
}  // namespace gpusim
