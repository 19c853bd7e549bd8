#include "calibrate/spread.hpp"

#include <fmt/core.h>

#include "analysis/calibrate/calibrating.hpp"
#include "base/read_text.hpp"
#include "calibrate/draft.hpp"

namespace gpusim {
namespace {

using enum Setting::Source;

/// Whether `--differences` writes the key, if it is so much above the h100's.
bool is_written(const std::string& key, double above, Setting::Source source) {
  Config config = Config::load("h100");
  set_number(config, key, number_of(config, key) + above, source);
  const ScratchFolder folder;
  const std::string text = differences_as_toml({"Some GPU", config, {}, false});
  return number_of(Config::load(folder.write("gpu.toml", text)), key) == number_of(config, key);
}

TEST_CASE(
    "A difference from the H100 is written only if it exceeds twice the spread between runs") {
  CHECK_FALSE(is_written("tma.map_latency", 12, Measured));
  CHECK_FALSE(is_written("tma.map_latency", -12, Fitted));
  CHECK(is_written("tma.map_latency", 13, Measured));
  CHECK(is_written("tma.map_latency", -13, Measured));
  CHECK_FALSE(is_written("l2.clock", 20e6, Measured));
  CHECK(is_written("l2.clock", 30e6, Measured));
  CHECK_FALSE(is_written("sm.tensor_clock.drop", 0.02, Measured));
}

TEST_CASE("Any difference is written of a value that never moved, or that no probe gave") {
  CHECK(is_written("l1.latency", 1, Measured));
  CHECK(is_written("tma.map_latency", 1, Published));
}

TEST_CASE("The manual states the spreads that calibration uses") {
  const std::string manual = read_text("docs/presets.md");
  for (const Spread& spread : spreads()) {
    const std::string row = fmt::format("| `{}` | {} |", spread.key, spread.range);
    CAPTURE(row);
    CHECK(manual.find(row) != std::string::npos);
  }
}

}  // namespace
}  // namespace gpusim
