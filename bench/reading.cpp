#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <fstream>

#include "base/temporary_folder.hpp"
#include "benchmarks.hpp"
#include "cost.hpp"
#include "gpusim/trace.hpp"

namespace gpusim::bench {
namespace {

namespace fs = std::filesystem;

/// Writes lines as Accel-Sim's tracer meets them: the warps that are resident take turns.
class Interleaver {
 public:
  explicit Interleaver(const fs::path& path) : output_(path) {}

  void copy(const std::string& line) { output_ << line << '\n'; }
  void start_warp() {
    while (warps_.size() >= kResidentWarps) {
      take_turn();
    }
    warps_.emplace_back();
  }
  void add(std::string line) { warps_.back().push_back(std::move(line)); }
  void finish() {
    while (!warps_.empty()) {
      take_turn();
    }
    output_.close();
  }

 private:
  static constexpr std::size_t kResidentWarps = std::size_t{132} * 64;

  void take_turn() {
    std::deque<std::string> lines = std::move(warps_.front());
    warps_.pop_front();
    if (!lines.empty()) {
      copy(lines.front());
      lines.pop_front();
      warps_.push_back(std::move(lines));
    }
  }

  std::ofstream output_;
  std::deque<std::deque<std::string>> warps_;
};

void make_raw(const fs::path& grouped, const fs::path& raw) {
  std::ifstream input(grouped);
  Interleaver output(raw);
  std::string line;
  while (std::getline(input, line) && line != "#BEGIN_TB") {
    output.copy(line);
  }
  std::string block;
  std::string place;
  while (std::getline(input, line)) {
    if (line.starts_with("thread block")) {
      block = line.substr(line.find('=') + 2);
      std::ranges::replace(block, ',', ' ');
    } else if (line.starts_with("warp")) {
      place = block + line.substr(line.find('=') + 1) + " ";
      output.start_warp();
    } else if (!line.empty() && !line.starts_with('#') && !line.starts_with("insts")) {
      output.add(place + line);
    }
  }
  output.finish();
}

double megabytes_in(const fs::path& file) {
  return static_cast<double>(fs::file_size(file)) / 1e6;
}

/// In megabytes a CPU second. The file was written just now, so the disk plays no part.
double reading_rate(const fs::path& file) {
  return megabytes_in(file) / cost_of([&file] { Trace::open(file, {.threads = 1}); }).cpu_seconds;
}

}  // namespace

void measure_reading(const Paths& traces) {
  fmt::print("{:<26}{:>12}{:>8}{:>9}{:>8}\n", "Trace", "Grouped MB", "MB/s", "Raw MB", "MB/s");
  GeometricMean grouped_rates;
  GeometricMean raw_rates;
  for (const fs::path& path : traces) {
    const TemporaryFolder folder;
    const fs::path grouped = folder.path() / "kernel-1.traceg";
    const fs::path raw = folder.path() / "kernel-1.trace";
    Trace::open(path).save(folder.path(), TraceFormat::AccelSim);
    cost_apart([&] { make_raw(grouped, raw); });
    const double grouped_rate = reading_rate(grouped);
    const double raw_rate = reading_rate(raw);
    fmt::print("{:<26}{:>12.1f}{:>8.0f}{:>9.1f}{:>8.0f}\n", path.stem().string(),
               megabytes_in(grouped), grouped_rate, megabytes_in(raw), raw_rate);
    grouped_rates.add(grouped_rate);
    raw_rates.add(raw_rate);
  }
  fmt::print("Geometric mean: {:.0f} MB/s grouped, {:.0f} MB/s raw\n", grouped_rates.value(),
             raw_rates.value());
}

}  // namespace gpusim::bench
