#include "device/block_scheduler.hpp"

#include "model/fakes.hpp"
#include "support/catch.hpp"

using namespace gpusim;
using namespace gpusim::test;

TEST_CASE("a small grid is spread over the SMs") {
  GpuConfig gpu = plain_gpu();
  Rig rig;
  auto& scheduler = rig.add<BlockScheduler>(gpu);
  auto& even = rig.add<Recorder<BlockStart>>();
  auto& odd = rig.add<Recorder<BlockStart>>();
  for (unsigned index = 0; index < 6; ++index) {
    scheduler.connect_sm(index % 2 == 0 ? even.inbox : odd.inbox);
  }
  scheduler.start_kernel(3, 4);
  rig.run([](GpuGroup&) {});
  CHECK(even.messages.size() == 3);
}

TEST_CASE("blocks start on all SMs at once, and are replaced at the rate at which they retire") {
  GpuConfig gpu = plain_gpu();
  gpu.launch = {.latency = 10, .start_interval = 4, .retire_interval = 7};
  Rig rig;
  auto& scheduler = rig.add<BlockScheduler>(gpu);
  std::vector<Recorder<BlockStart>*> sms;
  for (std::uint16_t index = 0; index < 2; ++index) {
    sms.push_back(&rig.add<Recorder<BlockStart>>());
    scheduler.connect_sm(sms.back()->inbox);
    sms.back()->react = [&scheduler, index](GpuGroup& group, const BlockStart&, Cycle now) {
      scheduler.block_ends().post(group, index, at(now + 90), {index});
    };
  }
  scheduler.start_kernel(6, 2);
  rig.run([](GpuGroup&) {});
  CHECK(sms[0]->cycles == Cycles{10, 14, 110});
  CHECK(sms[1]->cycles == Cycles{10, 14, 117});
  CHECK(sms[1]->messages[1].ordinal == 3);
}
