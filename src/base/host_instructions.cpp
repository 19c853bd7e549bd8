#include "base/host_instructions.hpp"

#include "base/environment.hpp"

namespace gpusim {
namespace {

bool find_vectors() {
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (environment_variable("GPUSIM_PORTABLE") == "1") {
    return false;
  }
  // Every processor with these also counts leading zeros, which older compilers cannot ask about.
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
         __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
#else
  return false;
#endif
}

}  // namespace

const bool kHostHasVectors = find_vectors();

}  // namespace gpusim
