// An SM between fakes.
#pragma once

#include "model/fakes.hpp"
#include "rules/occupancy.hpp"
#include "sm/sm.hpp"
#include "support/kernel_builder.hpp"

namespace gpusim::test {

constexpr Address kBuffer = 0x10000;
constexpr Cycle kMemoryTime = 200;

/// Answers every request after a fixed time.
struct FakeMemory final : RequestSink {
  void send(GpuGroup& from, Time departure, const Request& request) const override {
    requests.push_back(request);
    replies->post(
        from, 0, departure + at(kMemoryTime),
        {request.id, request.kind, request.sectors, static_cast<LaunchId>(request.launch)});
  }

  void send_untranslated(GpuGroup& from, Time departure,
                         const UntranslatedRequest& untranslated) const override {
    send(from, departure, untranslated.request);
  }

  Inbox<Reply>* replies = nullptr;
  mutable std::vector<Request> requests;
};

/// One SM, with nothing cold about it, that runs one block.
struct SmRig : Rig {
  SmRig() {
    gpu.launch.warp_interval = 0;
    gpu.instruction_cache = {
        .size = 1024, .outer_size = 1024, .line_size = 128, .ways = 4, .fill_size = 128};
    gpu.constant = {
        .cache = {.size = 128, .outer_size = 1024, .line_size = 64, .ways = 4, .fill_size = 256},
        .latency = 28,
        .replay_latency = 11,
        .interval = 2};
    gpu.load_store = {.queue = 8,
                      .loads = 64,
                      .data_queue = 16,
                      .store_interval = 2,
                      .operand_interval = 2,
                      .operand_latency = 7,
                      .conflict_latency = 1};
    gpu.units.fp32 = {.latency = 4, .interval = 1};
    gpu.units.integer = {.latency = 4, .interval = 2};
    gpu.sm.guard_latency = 13;
    gpu.sm.branch_latency = 5;
    gpu.sm.reconverge_latency = 8;
    gpu.sm.barrier_latency = 14;
    gpu.sm.barrier_interval = 2;
    gpu.shared.latency = 23;
    gpu.l1.latency = 31;
    gpu.l1.merge_window = 0;
    gpu.texture = {.latency = 88, .interval = 4};
  }

  /// The cycles from the block's first issue to its end.
  Cycle time(std::uint32_t warps, const std::vector<Instruction>& code,
             const std::function<void(WarpScript&)>& each_warp) {
    const Trace trace = make_trace({launch(1, 32 * warps), code, each_warp});
    Launch kernel(trace.file().open_kernel(0), gpu, 1);
    const LaunchTable launches{&kernel};
    counters().pcs = kernel.code.pcs();
    HostScratch scratch(gpu);
    auto& dispatcher = add<Recorder<BlockEnd>>();
    auto& notices = add<Recorder<SmNotice>>();
    auto& sm =
        add<Sm>(gpu, Sm::Wiring{0, memory, launches, dispatcher.inbox, notices.inbox, scratch});
    memory.replies = &sm.replies();
    const SmCommand start{.carve_out = needs_of_block(kernel.kernel.info(), gpu).carve_out};
    run([&](GpuGroup& group) { sm.commands().post(group, 0, at(9), start); });
    counters().machine[MachineCount::RegisterReads] = sm.register_reads(counters());
    return dispatcher.cycles.at(0) - gpu.launch.latency - 10;
  }

  /// The same for warps that run straight through, accessing `addresses` wherever they access.
  Cycle time(std::uint32_t warps, const std::vector<Instruction>& code,
             const LaneArray& addresses = strided(kBuffer, 4)) {
    return time(warps, code, [&](WarpScript& warp) {
      for (std::uint32_t index = 0; index < code.size(); ++index) {
        warp.access(index, addresses);
      }
    });
  }

  std::uint64_t count(std::uint32_t instruction, InstructionCount what) {
    return counters().instructions[instruction][what];
  }

  GpuConfig gpu = plain_gpu();
  FakeMemory memory;
};

inline const Instruction kUse = op("FADD", {20}, {4});
/// From a load's issue to its use: to the tag stage, the port, memory, and the rest of a hit's
/// time.
constexpr Cycle kMissTime = 1 + 1 + kMemoryTime + 30;

}  // namespace gpusim::test
