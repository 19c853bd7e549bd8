#include "base/host_memory.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

#include "base/bits.hpp"

namespace gpusim {

void use_huge_pages() {
#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
  constexpr int kMiB = 1 << 20;
  // One heap for all threads and sizes, grown once by more than a simulation needs and never
  // shrunk. Address space that is not touched costs nothing.
  mallopt(M_ARENA_MAX, 1);
  // Under a limit such as `ulimit -v`, which clusters set, it does count.
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
      return;
    }
  }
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

}  // namespace gpusim
