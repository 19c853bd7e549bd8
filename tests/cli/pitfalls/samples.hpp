// Small inputs of each kind, for the tests of this folder.
#pragma once

#include <string>
#include <vector>

#include "base/text.hpp"
#include "support/workspace.hpp"

namespace gpusim::samples {

/// For tests in which the GPU's size does not matter, as a small one is quicker to set up.
inline const std::string kSmallGpu = " --threads 1 --set sm.count=2 --set l2.size=1280KiB";

inline std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  for (std::size_t time = 0; time < times; ++time) {
    all += text;
  }
  return all;
}

/// Two blocks of two warps. The first warp's lines start on line 12; the others have none.
inline std::string accel_sim(const std::vector<std::string>& lines, int architecture = 90) {
  return "-kernel name = sample\n-grid dim = (2,1,1)\n-block dim = (64,1,1)\n-shmem = 0\n"
         "-nregs = 32\n-binary version = " +
         std::to_string(architecture) +
         "\n-accelsim tracer version = 5\n#BEGIN_TB\nthread block = 0,0,0\nwarp = 0\ninsts = " +
         std::to_string(lines.size()) + "\n" + join(lines, "\n") +
         "\nwarp = 1\ninsts = 0\n#END_TB\n#BEGIN_TB\nthread block = 1,0,0\n#END_TB\n";
}

inline const std::string kAccelSimLoad = "0000 ffffffff 1 R4 LDG.E 1 R2 4 1 0x7a00 4 0";

inline const std::string kNvbit =
    "MEMTRACE: CTX 0x1 - grid_launch_id 0 - CTA 0,0,0 - warp 0 - LDG.E - " +
    repeated("0x7a00 0x7b00 ", 16) + "\n";

/// A kernel that never ends if its argument is not 0, and one buffer.
inline const std::string kPtx = R"(.version 8.0
.target sm_90
.address_size 64
.visible .entry spin(.param .u32 forever, .param .u64 out) {
  .reg .b32 %r;
  .reg .pred %p;
  ld.param.u32 %r, [forever];
  setp.ne.u32 %p, %r, 0;
again:
  @%p bra again;
}
)";
inline const std::string kPtxLaunch = " --grid 1 --block 32 --registers 8 --arg 0 --arg 'int[999]'";

/// What Nsight Compute would say of a kernel.
inline std::string counters_of(const std::string& kernel) {
  return "ID,Kernel Name,smsp__inst_executed.sum\n,,inst\n0," + kernel + ",1\n";
}

}  // namespace gpusim::samples
