// Seeded kernels that use all of Hopper's asynchronous units at once, and cannot deadlock.
#pragma once

#include <fmt/core.h>

#include <random>
#include <string>

#include "gpusim/trace.hpp"
#include "support/configs.hpp"
#include "support/random_cases.hpp"
#include "support/scratch_folder.hpp"

namespace gpusim::test {

inline std::string random_pipeline_kernel(std::mt19937& dice) {
  const auto below = [&dice](unsigned count) { return static_cast<unsigned>(dice() % count); };
  const unsigned size = 1 + below(2);
  const unsigned stages = 1 + below(3);
  const unsigned columns = 16U << below(3);
  const unsigned rows = 1 + below(12);
  return fmt::format(R"(
kernel pipeline grid {} cluster {size} block 256 registers 64 shared 16KiB stream {}
map a {} bytes 2 sizes 100,40 strides 208 box {columns},{rows} promotion {}
warp 0
repeat {stages}
  mbarrier.init 8*i count 1
  mbarrier.init 64 + 8*i count 4*{size}
end
mbarrier.init 128 count 1
mbarrier.init 136 count 1
mbarrier.init 144 count 1
mbarrier.arrive 128 expect 1024 + 128
warp all
cluster.sync
warp 0-3
setmaxnreg 24
warp 0
repeat 5 as k
  mbarrier.wait 64 + 8*(k%{stages}) phase k/{stages} - 1
  mbarrier.arrive 8*(k%{stages}) expect {size}*{columns}*{rows}*2
  tma.prefetch a at 8*k, 9*rank
  tma.load a at 24*k - 8, 7*block - 2 to 1024 mbarrier 8*(k%{stages}) multicast (1<<{size}) - 1
end
warp 1
cluster.copy 2048 peer (rank+1)%{size} bytes 1024 from 4096 mbarrier 128
st.async 3072 + 4*lane mbarrier 128 peer (rank+1)%{size}
mbarrier.wait 128 phase 0
load shared 8*lane bytes 8 peer lane%{size}
store shared 4*lane peer 0
warp 2
cp.async 0x900000 to 8192 repeat 2
mbarrier.arrive_after_copies 136
cp.async 0x980000 to 8192
mbarrier.wait 136 phase 0
warp 4-7
setmaxnreg 104
repeat 5 as k
  mbarrier.wait 8*(k%{stages}) phase k/{stages}
  wgmma m64n{}k16 a 1024 b 2048 repeat {}
  wgmma.commit
  load shared 4*lane
  compute 3
  wgmma.wait {}
  repeat {size}
    mbarrier.arrive 64 + 8*(k%{stages}) peer i
  end
end
warp 4
tma.store a at 64, 30 + block from 1024
tma.reduce 0x800000 bytes 528 from 1024
commit
wait {}
warp all
cluster.sync
)",
                     size * (1 + below(4)), below(2), 0x100000 + 16 * below(8), 64 << below(3),
                     8 << below(6), 1 + below(12), below(2), below(2), fmt::arg("size", size),
                     fmt::arg("stages", stages), fmt::arg("columns", columns),
                     fmt::arg("rows", rows));
}

inline Trace random_pipelines(std::uint32_t seed) {
  std::mt19937 dice(seed);
  const ScratchFolder folder;
  std::string text = random_pipeline_kernel(dice);
  text += "kernel between grid 3 block 64\nload 0x100000\ncompute tensor 40\nstore 0x200000\n";
  text += random_pipeline_kernel(dice);
  return Trace::open(folder.write("pipelines.txt", text));
}

/// A random GPU that has room for a cluster of two, with cramped or slow asynchronous units.
inline Config random_hopper_config(std::uint32_t seed) {
  std::mt19937 dice(~seed);
  Config config = random_config(seed);
  config.set("sm.count", std::to_string(2 + dice() % 5));
  for (const auto& [key, value] : Overrides{{"tma.queue", "1"},
                                            {"tma.in_flight", "2"},
                                            {"tma.request_interval", "0.3"},
                                            {"tma.bandwidth", "7B/cycle"},
                                            {"wgmma.queue", "1"},
                                            {"cluster.latency", "3"},
                                            {"cluster.in_flight", "1"},
                                            {"cluster.bandwidth", "3B/cycle"},
                                            {"sm.tensor_clock.hold", "1"},
                                            {"sm.tensor_clock.drop", "0.37"}}) {
    if (dice() % 3 == 0) {
      config.set(key, value);
    }
  }
  return config;
}

}  // namespace gpusim::test
