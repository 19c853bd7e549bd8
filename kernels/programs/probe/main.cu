#include <cstdio>
#include <exception>
#include <map>
#include <string>

#include "probe/families.cuh"
#include "support/gpu.cuh"

int main(int argc, char** argv) {
  using namespace programs;
  const std::map<std::string, void (*)()> families = {
      {"gaps", probe_gaps},           {"chains", probe_chains},
      {"residency", probe_residency}, {"copy_overlap", probe_copy_overlap},
      {"placement", probe_placement}, {"concurrency", probe_concurrency}};
  if (argc != 2 || families.count(argv[1]) == 0) {
    std::fputs("Usage: program-probe FAMILY\nPrints CSV rows for one of:\n", stderr);
    for (const auto& family : families) {
      std::fprintf(stderr, "  %s\n", family.first.c_str());
    }
    return 2;
  }
  try {
    probes::cycles_per_nanosecond();  // Brings an idle GPU up to speed.
    families.at(argv[1])();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "program-probe: %s: %s\n", argv[1], error.what());
    return 1;
  }
  return 0;
}
