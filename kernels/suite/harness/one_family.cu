// The main function with which `gpusim trace` runs one family of the suite, with no GPU. Build it
// with -DFAMILY_cases=chosen_cases. It runs the case that is named, or with no name lists them all.

#include <cuda_profiler_api.h>

#include <cstdio>

#include "harness/case.hpp"
#include "harness/device_array.hpp"

namespace suite {

std::vector<Case> chosen_cases();

void measure(const std::function<void()>& launch) {
  check(cudaProfilerStart());
  launch();
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  check(cudaProfilerStop());
}

}  // namespace suite

int main(int argc, char** argv) {
  for (const suite::Case& each : suite::chosen_cases()) {
    if (argc == 1) {
      std::puts(each.name.c_str());
    } else if (each.name == argv[1]) {
      each.run();
    }
  }
}
