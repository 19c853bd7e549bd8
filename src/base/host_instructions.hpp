// One build runs on any x86-64, yet uses AVX2 and the bit instructions where the host has them.
#pragma once

namespace gpusim {

/// Whether the host has them. GPUSIM_PORTABLE=1 in the environment says that it has not.
extern const bool kHostHasVectors;

namespace detail {

template <typename Work>
[[gnu::flatten, gnu::noinline]] auto run_portably(Work& work) {
  return work();
}

#if defined(__x86_64__)
template <typename Work>
[[gnu::flatten, gnu::noinline, gnu::target("avx2,bmi,bmi2,lzcnt,popcnt")]] auto run_with_vectors(
    Work& work) {
  return work();
}
#endif

}  // namespace detail

/// Calls `work`, which is compiled twice with all that it calls inlined: once for any host, and
/// once for those with vectors. It is for the few loops that take most of the time; mark what they
/// seldom reach [[gnu::noinline]].
template <typename Work>
auto run_optimized(Work work) {
#if defined(__x86_64__)
  if (kHostHasVectors) {
    return detail::run_with_vectors(work);
  }
#endif
  return detail::run_portably(work);
}

}  // namespace gpusim
