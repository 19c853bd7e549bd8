#include "interconnect/crossbar.hpp"

#include <map>

#include "model/fakes.hpp"
#include "support/catch.hpp"

using namespace gpusim;
using namespace gpusim::test;

TEST_CASE("a GPC's replies queue for its port, except multicast ones") {
  const GpuConfig gpu = plain_gpu();
  Crossbar crossbar(gpu);
  Rig rig;
  auto& port = rig.add<GpcPort>(gpu, crossbar);
  auto& sm = rig.add<Recorder<Reply>>();
  crossbar.inboxes() = {.sms = {&sm.inbox}, .gpcs = {&port.replies()}};
  rig.run([&](GpuGroup& group) {
    for (const bool multicast : {false, true, false, false}) {
      crossbar.reply_to_sm(group, 0, at(100), {{0, RequestKind::Read, 0xf}, 0, multicast});
    }
  });
  CHECK(sm.cycles == Cycles{120, 124, 124, 128});
}

TEST_CASE("a perfect crossbar has no queue at a GPC's port") {
  GpuConfig gpu = plain_gpu();
  gpu.crossbar.perfect = true;
  Crossbar crossbar(gpu);
  Rig rig;
  auto& port = rig.add<GpcPort>(gpu, crossbar);
  auto& sm = rig.add<Recorder<Reply>>();
  crossbar.inboxes() = {.sms = {&sm.inbox}, .gpcs = {&port.replies()}};
  rig.run([&](GpuGroup& group) {
    crossbar.reply_to_sm(group, 0, at(100), {{0, RequestKind::Read, 0xf}});
    crossbar.reply_to_sm(group, 0, at(100), {{1, RequestKind::Read, 0xf}});
  });
  CHECK(sm.cycles == Cycles{120, 120});
}

TEST_CASE("a page's lines lie in an H100's slices as its atomics show") {
  const Crossbar crossbar(Config::load("h100").gpu());
  std::map<std::uint32_t, char> names;
  std::string slices;
  for (Line line = 0; line < 32; ++line) {
    slices += names.try_emplace(crossbar.home_slice(line), 'A' + names.size()).first->second;
  }
  CHECK(slices == "AABBAABBCCDDCCDDEEFFEEFFGGHHGGHH");
}

TEST_CASE("lines spread evenly over any number of slices and channels, at any stride") {
  GpuConfig gpu = Config::load("h100").gpu();
  gpu.l2.slices = GENERATE(2, 14, 80);
  gpu.dram.channels = GENERATE(6, 94);
  const Line stride = GENERATE(1, 80, 4096, 1 << 20);
  const AddressMap map(gpu);
  constexpr unsigned kLines = 200'000;
  std::vector<unsigned> in_slice(gpu.l2.slices);
  std::vector<unsigned> in_channel(gpu.dram.channels);
  for (Line line = 0; line < kLines * stride; line += stride) {
    const AddressMap::Location home = map.home(line);
    ++in_slice[map.slice(home, home.place).place];
    ++in_channel[map.channel(home).place];
  }
  CAPTURE(gpu.l2.slices, gpu.dram.channels, stride);
  CHECK(std::ranges::max(in_slice) < 1.1 * kLines / gpu.l2.slices);
  CHECK(std::ranges::max(in_channel) < 1.1 * kLines / gpu.dram.channels);
}
