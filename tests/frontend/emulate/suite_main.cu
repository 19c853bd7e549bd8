// The main function for one family of the validation suite, whose list of cases suite_test.py
// renames to chosen_cases. It runs the case that is named, or with no name lists them all.

#include <cstdio>

#include "harness/case.hpp"
#include "harness/device_array.hpp"

namespace suite {

std::vector<Case> chosen_cases();

void measure(const std::function<void()>& launch) {
  launch();
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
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
