#include "gpusim/trace_builder.hpp"
#include "opening.hpp"
#include "support/catch.hpp"

namespace gpusim {
namespace {

TEST_CASE("a kernel built in code executes what the same text does") {
  TraceBuilder builder;
  builder.add_kernel({.name = "k", .grid = {2}, .block = {40}}, [](WarpBuilder& warp) {
    const WarpAddresses global = strided_addresses(0x1000 + 8 * warp.first_thread(), 8);
    warp.access("load bytes 8 dst value", global);
    warp.run("FFMA src value dst sum", 0xff00);
    warp.copy("cp.async", global, strided_addresses(128, -4));
    warp.access("LDSM.16.M88 dst rows", strided_addresses(0, 16));
  });
  const Listing built = list_kernel(builder.finish().file());
  const Listing typed = list_content(
      "kernel k grid 2 block 40\n"
      "load 0x1000 + 8*gid bytes 8 dst value\n"
      "FFMA src value dst sum mask ff00\n"
      "cp.async 0x1000 + 8*gid to 128 - 4*lane independent\n"
      "LDSM.16.M88 16*lane dst rows\n");
  CHECK(built.executions.size() == 16);
  CHECK(built.executions == typed.executions);
  CHECK(built.info.registers_per_thread == 32);
  CHECK(depends_on(built.at(1), built.at(0)));
  CHECK(built.at(1).text == "FFMA src value dst sum");
}

TEST_CASE("a mistake in a built kernel is quoted, and costs only that kernel") {
  TraceBuilder builder;
  const auto add = [&builder](const char* line) {
    builder.add_kernel({}, [line](WarpBuilder& warp) { warp.run(line); });
  };
  add("exit");
  CHECK_THROWS_WITH(add("compute duoble"), contains("in 'compute duoble': 'duoble' is not"));
  CHECK_THROWS_WITH(add("load"), "'load' is for access(), not run()");
  CHECK_THROWS_WITH(add("compute repeat 2"), contains("do not belong"));
  CHECK_THROWS_WITH(builder.add_kernel({.grid = {0}}, [](WarpBuilder&) {}), contains("a grid has"));
  add("barrier");
  CHECK(builder.finish().kernels().size() == 2);
  CHECK(builder.finish().kernels().empty());
}

const std::string kTiles = "tiles 0x10000000 bytes 2 sizes 1024,256 box 64,64 swizzle 128";

void build_pipeline(WarpBuilder& warp) {
  constexpr int kFull = 16384;
  if (warp.warp() == 0) {
    warp.execute("mbarrier.init full + 8*lane count 1 lanes 0-1", {{"full", kFull}});
  }
  warp.run("cluster.arrive");
  warp.run("cluster.wait");
  for (int k = 0; k < 3; ++k) {
    const int full = kFull + 8 * (k % 2);
    if (warp.warp() < 4) {
      warp.execute("mbarrier.wait full phase k / 2", {{"full", full}, {"k", k}});
      warp.execute("wgmma m64n64k16 bf16 a 32*i b 8KiB + 32*i repeat 2 commit");
      warp.run("wgmma.wait 1");
      continue;
    }
    warp.execute("mbarrier.arrive full expect 8KiB", {{"full", full}});
    if (warp.rank() == 0) {
      warp.execute("tma.load tiles at 64*k, 64*cluster - 8 to 8KiB*(k%2) mbarrier full multicast 3",
                   {{"k", k}, {"full", full}});
    }
  }
  warp.execute("load shared 4*thread peer other", {{"other", 1 - warp.rank()}});
}

TEST_CASE("a pipeline built in code executes what the same text does") {
  TraceBuilder builder;
  builder.add_kernel(
      {.name = "k", .grid = {4}, .block = {160}, .shared_bytes = 16400, .cluster = {2}}, {kTiles},
      build_pipeline);
  const Trace trace = builder.finish();
  Listing built = list_kernel(trace.file());
  Listing typed = list_content("kernel k grid 4 cluster 2 block 160\nmap " + kTiles + R"(
warp 0
mbarrier.init 16KiB + 8*lane count 1 lanes 0-1
warp all
cluster.sync
warp 4
repeat 3 as k
  mbarrier.arrive 16KiB + 8*(k%2) expect 8KiB
  tma.load tiles at 64*k, 64*cluster - 8 to 8KiB*(k%2) mbarrier 16KiB + 8*(k%2) multicast 3 if 1 - rank
end
warp 0-3
repeat 3 as k
  mbarrier.wait 16KiB + 8*(k%2) phase k / 2
  wgmma m64n64k16 bf16 a 32*i b 8KiB + 32*i repeat 2
  wgmma.commit
  wgmma.wait 1
end
warp all
load shared 4*thread peer 1 - rank
)");
  REQUIRE(built.executions.size() == 4 * (1 + 5 * 3 + 3 + 4 * 12) + 2 * 3);
  REQUIRE(built.executions.size() == typed.executions.size());
  // The two number their instructions in different orders.
  for (std::size_t place = 0; place < built.executions.size(); ++place) {
    CHECK(built.at(place).opcode == typed.at(place).opcode);
    built.executions[place].instruction = typed.executions[place].instruction;
  }
  CHECK(built.executions == typed.executions);
  CHECK(built.info.notes.empty());
  CHECK(trace.file().open_kernel(0).tensor_maps()[0].swizzle_bytes == 128);
}

TEST_CASE("a mistake in a built kernel's arguments is named") {
  TraceBuilder builder;
  const auto add = [&builder](const std::function<void(WarpBuilder&)>& each_warp) {
    builder.add_kernel({}, {kTiles}, each_warp);
  };
  const auto execute = [&add](const char* line, const char* name) {
    add([&](WarpBuilder& warp) { warp.execute(line, {{name, 1}}); });
  };
  CHECK_THROWS_WITH(execute("tma.load tiles at x to 0 mbarrier 8", "x"),
                    contains("the tensor map has 2 dimensions, but 'at' has 1 coordinate"));
  CHECK_THROWS_WITH(execute("mbarrier.arrive 0 peer x", "x"),
                    "in 'mbarrier.arrive 0 peer x': there is no peer 1 in a cluster of 1 block");
  CHECK_THROWS_WITH(execute("compute", "lane"), contains("'lane' is not a name, or already"));
  CHECK_THROWS_WITH(add([](WarpBuilder& warp) { warp.run("mbarrier.wait"); }),
                    "'mbarrier.wait' is for execute(), not run()");
  const auto swap_names = [](WarpBuilder& warp) {
    warp.execute("mbarrier.init x count y", {{"x", 8}, {"y", 1}});
    warp.execute("mbarrier.init x count y", {{"y", 1}, {"x", 8}});
  };
  CHECK_THROWS_WITH(add(swap_names), contains("another order"));
  CHECK_THROWS_WITH(builder.add_kernel({}, {"a 0 sizes 4"}, [](WarpBuilder&) {}),
                    contains("in 'a 0 sizes 4': a map needs 'sizes' and 'box'"));
  CHECK(builder.finish().kernels().empty());
}

}  // namespace
}  // namespace gpusim
