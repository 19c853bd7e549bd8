#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

#include "suite/programs.cuh"

namespace programs {
namespace {

constexpr const char* kUsage =
    "Usage: programs --list        names the programs\n"
    "       programs --device      prints the GPU, CUDA's version and the SM clock in MHz\n"
    "       programs --time NAME   checks one, and prints the microseconds of each run\n"
    "       programs --once NAME   runs one in a profiler range, to be captured\n";

void list() {
  for (const Program& program : all_programs()) {
    std::puts(program.name);
  }
}

void describe_device() {
  std::printf("%s\n%d.%d\n%.0f\n", probes::properties().name, CUDART_VERSION / 1000,
              CUDART_VERSION % 1000 / 10, probes::cycles_per_nanosecond() * 1e3);
}

const Program& find(const std::string& name) {
  for (const Program& program : all_programs()) {
    if (name == program.name) {
      return program;
    }
  }
  throw std::runtime_error("no program is called '" + name + "'");
}

void run(const Program& program, Runner::Mode mode) {
  if (mode == Runner::Mode::Time) {
    probes::cycles_per_nanosecond();  // Brings an idle GPU up to speed.
  }
  Runner runner(mode);
  program.run(runner);
  for (const double time : runner.times()) {
    std::printf("%.3f\n", time);
  }
}

/// Returns false if the arguments make no sense.
bool obey(const std::vector<std::string>& words) {
  if (words.size() == 1 && words[0] == "--list") {
    list();
  } else if (words.size() == 1 && words[0] == "--device") {
    describe_device();
  } else if (words.size() == 2 && words[0] == "--time") {
    run(find(words[1]), Runner::Mode::Time);
  } else if (words.size() == 2 && words[0] == "--once") {
    run(find(words[1]), Runner::Mode::Once);
  } else {
    return false;
  }
  return true;
}

}  // namespace
}  // namespace programs

int main(int argc, char** argv) {
  try {
    if (!programs::obey({argv + 1, argv + argc})) {
      std::fputs(programs::kUsage, stderr);
      return 2;
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "programs: %s\n", error.what());
    return 1;
  }
  return 0;
}
