#include "base/host_memory.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

#include "base/bits.hpp"

namespace gpusim {
namespace {

constexpr int kMiB = 1 << 20;

bool threads_have_heaps = false;

}  // namespace

void use_huge_pages() {
#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
  // One heap for all sizes, grown once by more than a simulation needs and never shrunk, and one
  // for each further thread. Address space that is not touched costs nothing, but under a limit
  // such as `ulimit -v`, which clusters set, it does count.
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
      mallopt(M_ARENA_MAX, 1);
      return;
    }
  }
  threads_have_heaps = true;
  mallopt(M_MMAP_THRESHOLD, 32 * kMiB);
  mallopt(M_TRIM_THRESHOLD, 1024 * kMiB);
  mallopt(M_TOP_PAD, 512 * kMiB);
  char* const old_end = static_cast<char*>(sbrk(0));
  void* volatile growth = std::malloc(std::size_t{8} * kMiB);
  std::free(growth);
  char* const new_end = static_cast<char*>(sbrk(0));

  const auto address = reinterpret_cast<std::uintptr_t>(old_end);
  char* const start = old_end + (round_up<std::uintptr_t>(address, getpagesize()) - address);
  if (new_end > start) {
    madvise(start, new_end - start, MADV_HUGEPAGE);
  }
#endif
}

void use_huge_pages_in_thread() {
#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
  if (!threads_have_heaps) {
    return;
  }
  // glibc gives a thread an aligned region of this size. Were that to change, the advice would go
  // to other memory or fail, and neither does harm.
  constexpr std::size_t kHeapBytes = std::size_t{64} * kMiB;
  void* volatile probe = std::malloc(1);
  const std::uintptr_t heap = reinterpret_cast<std::uintptr_t>(probe) / kHeapBytes * kHeapBytes;
  std::free(probe);
  madvise(reinterpret_cast<void*>(heap), kHeapBytes, MADV_HUGEPAGE);
#endif
}

}  // namespace gpusim
