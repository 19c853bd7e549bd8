#include "device/block_scheduler.hpp"

#include <deque>

#include "model/fakes.hpp"
#include "support/catch.hpp"
#include "support/kernel_builder.hpp"
#include "trace/trace_file.hpp"

using namespace gpusim;
using namespace gpusim::test;

namespace {

/// Steps a block scheduler, and notes when each launch starts and ends.
class Owner final : public GpuPart, private BlockScheduler::Listener {
 public:
  Owner(const GpuPlacement& placement, const GpuConfig& gpu)
      : GpuPart(placement, Clock()), scheduler(*this, gpu, *this) {}

  BlockScheduler scheduler;
  Cycles starts = Cycles(2);
  Cycles ends = Cycles(2);

 private:
  Cycle collect(std::span<const std::uint32_t> senders) override {
    return scheduler.collect(senders);
  }
  Cycle step(Cycle now) override {
    scheduler.step(now);
    return scheduler.next_event();
  }
  void started(LaunchId launch, Cycle now) override { starts.at(launch) = now; }
  void triggered(LaunchId /*launch*/, Cycle /*when*/) override {}
  void ended(LaunchId launch, Cycle when) override { ends.at(launch) = when; }
};

/// SMs on which every block takes 90 cycles, from its start until the scheduler hears of its end.
struct SchedulerRig : Rig {
  struct Start {
    Cycle cycle = 0;
    unsigned sm = 0;
  };

  SchedulerRig() {
    gpu.launch.latency = 10;
    gpu.launch.start_interval = 4;
    gpu.launch.retire_interval = 0;
  }

  std::vector<Instruction> code{op("EXIT")};

  /// Only the blocks below `recorded` have an instruction.
  void submit(const KernelInfo& info, std::int32_t priority = 0, std::uint64_t recorded = 1000) {
    const Trace trace = make_trace({info, code, [=](WarpScript& warp) {
                                      if (warp.block() < recorded) {
                                        warp.run(0);
                                      }
                                    }});
    launches.emplace_back(trace.file().open_kernel(0), gpu, 1).id =
        static_cast<LaunchId>(priorities.size());
    priorities.push_back(priority);
  }

  Owner& dispatch() {
    auto& owner = add<Owner>(gpu);
    for (std::uint32_t number = 0; number < gpu.sm.count; ++number) {
      const auto index = static_cast<std::uint16_t>(number);
      auto& sm = add<Recorder<SmCommand>>();
      owner.scheduler.connect_sm(sm.inbox);
      sm.react = [this, &owner, index](GpuGroup& group, const SmCommand& command, Cycle now) {
        if (command.kind == SmCommand::Kind::StartBlock) {
          blocks.at(command.launch).push_back({now, index});
          const auto warps = static_cast<std::uint16_t>(launches[command.launch].warps_per_block);
          owner.scheduler.block_ends().post(group, index, at(now + 90),
                                            {index, command.launch, false, warps});
        }
      };
    }
    for (const Launch& launch : launches) {
      owner.scheduler.submit(launch, priorities[launch.id], true, 0);
    }
    run([](GpuGroup&) {});
    return owner;
  }

  Cycles cycles_of(LaunchId launch) const {
    Cycles cycles;
    for (const Start& start : blocks.at(launch)) {
      cycles.push_back(start.cycle);
    }
    return cycles;
  }

  std::vector<unsigned> sms_of(LaunchId launch) const {
    std::vector<unsigned> sms;
    for (const Start& start : blocks.at(launch)) {
      sms.push_back(start.sm);
    }
    return sms;
  }

  GpuConfig gpu = plain_gpu();
  std::deque<Launch> launches;
  std::vector<std::int32_t> priorities;
  std::array<std::vector<Start>, 2> blocks;
};

KernelInfo with_shared(KernelInfo info, std::uint32_t kibibytes) {
  info.shared_bytes = kibibytes * 1024;
  return info;
}

}  // namespace

TEST_CASE_METHOD(SchedulerRig, "a small grid is spread over the SMs, and the next takes the rest") {
  gpu.sm.count = 6;
  submit(launch(3, 32));
  submit(launch(3, 32));
  dispatch();
  CHECK(sms_of(0) == std::vector<unsigned>{0, 2, 4});
  CHECK(sms_of(1) == std::vector<unsigned>{1, 3, 5});
}

TEST_CASE_METHOD(SchedulerRig, "a small grid takes the lone SMs first") {
  gpu.sm.count = 8;
  gpu.crossbar.gpcs = 2;
  submit(launch(4, 32));
  dispatch();
  CHECK(sms_of(0) == std::vector<unsigned>{0, 1, 2, 5});
}

TEST_CASE_METHOD(SchedulerRig, "the blocks beyond one for each SM are spread too") {
  gpu.sm.count = 6;
  submit(launch(9, 32));
  dispatch();
  CHECK(sms_of(0) == std::vector<unsigned>{0, 1, 2, 3, 4, 5, 0, 2, 4});
}

TEST_CASE_METHOD(SchedulerRig, "blocks start on all SMs at once, and retire through one queue") {
  gpu.launch.retire_interval = 7;
  submit(launch(6, 1024));
  const Owner& owner = dispatch();
  CHECK(cycles_of(0) == Cycles{10, 10, 14, 14, 110, 117});
  CHECK(owner.ends[0] == 117 + 90 + 7 - 10);
}

TEST_CASE_METHOD(SchedulerRig, "kernels share an SM as far as each of its resources allows") {
  gpu.sm.count = 1;
  KernelInfo first = launch(1, 1024);
  KernelInfo second = launch(2, 1024);
  SECTION("threads") {}
  SECTION("registers") {
    first = launch(1, 256);
    second = launch(2, 256);
    first.registers_per_thread = second.registers_per_thread = 128;
  }
  SECTION("shared memory") {
    first = with_shared(launch(1, 32), 100);
    second = with_shared(launch(2, 32), 100);
  }
  SECTION("barriers") {
    gpu.sm.max_blocks = 16;
    code.push_back(op("BAR.SYNC"));
    code.back().barrier.number = 15;
    first = launch(1, 32);
    second = launch(2, 32);
  }
  SECTION("block slots") {
    gpu.sm.max_blocks = 2;
    first = launch(1, 32);
    second = launch(2, 32);
  }
  submit(first);
  submit(second);
  dispatch();
  CHECK(cycles_of(1) == Cycles{14, 110});
}

TEST_CASE_METHOD(SchedulerRig, "the carve-out changes only on an empty SM") {
  gpu.sm.count = 1;
  const bool larger_first = GENERATE(true, false);
  submit(with_shared(launch(1, 128), larger_first ? 48 : 0));
  submit(with_shared(launch(1, 128), larger_first ? 0 : 48));
  dispatch();
  CHECK(cycles_of(1) == Cycles{larger_first ? 14 : 110});
}

TEST_CASE_METHOD(SchedulerRig,
                 "a kernel waits until those ahead of it have dispatched every block") {
  gpu.sm.count = 1;
  gpu.launch.priorities = GENERATE(1, 6);
  const std::int32_t priority = GENERATE(0, -1);
  // The second would fit in what the first leaves.
  submit(with_shared(launch(3, 32), 100));
  submit(launch(1, 32), priority);
  dispatch();
  CHECK(cycles_of(1) == Cycles{priority < 0 && gpu.launch.priorities > 1 ? 10 : 114});
}

TEST_CASE_METHOD(SchedulerRig, "blocks with no instruction take their turn") {
  gpu.launch.retire_interval = 3;
  submit(launch(101, 32), 0, /*recorded=*/1);
  submit(launch(1, 32));
  const Owner& owner = dispatch();
  CHECK(cycles_of(0) == Cycles{10});
  CHECK(owner.ends[0] == 300);
  CHECK(owner.starts[1] == 300);
}
