#include "gpusim/error.hpp"
#include "isa/opcodes.hpp"
#include "model/sm/sm_rig.hpp"
#include "support/catch.hpp"

using namespace gpusim;
using namespace gpusim::test;

namespace {

Instruction with_control(Instruction instruction, const ControlFields& control) {
  instruction.control = control;
  return instruction;
}

Instruction barrier(const BarrierFields& fields) {
  Instruction instruction = op("BAR.SYNC");
  instruction.barrier = fields;
  return instruction;
}

std::vector<Instruction> repeated(const Instruction& instruction, std::size_t count) {
  return {count, instruction};
}

}  // namespace

TEST_CASE_METHOD(SmRig, "arithmetic takes its latency when dependent, and its interval when not") {
  SECTION("dependent") {
    CHECK(time(1, repeated(op("FADD", {0}, {0}), 5)) == 4 * 4 + 1);
    CHECK(counters().stalls[Stall::Arithmetic] == 4 * 3);
  }
  SECTION("independent") {
    CHECK(time(1, {op("IADD3", {0}), op("IADD3", {1}), op("IADD3", {2})}) == 2 * 2 + 1);
    CHECK(counters().stalls[Stall::UnitBusy] == 2);
  }
  SECTION("four schedulers issue at once, and a fifth warp shares the first") {
    CHECK(time(5, repeated(op("NOP"), 10)) == 20);
  }
  SECTION("reconverging") {
    CHECK(time(1, {with_control(op("BSYNC"), {.stall = 5}), op("NOP")}) == 5 + 8 + 1);
  }
  SECTION("a guard, and a branch that is taken") {
    CHECK(time(1, {op("ISETP.GE", {kFirstPredicate}), op("BRA", {}, {kFirstPredicate}),
                   op("NOP")}) == 13 + 10 + 1);
  }
}

namespace {

struct OneScheduler : SmRig {
  /// The order in which three warps, each with a line of its own, issue two such loads.
  std::vector<Line> order_of(const std::string& policy, const Instruction& load) {
    gpu.sm.schedulers = 1;
    choose(gpu, {{"sm.scheduler", policy}});
    time(3, repeated(load, 2), [](WarpScript& warp) {
      warp.access(0, strided(warp.warp() * 128, 0));
      warp.access(1, strided(warp.warp() * 128, 0));
    });
    std::vector<Line> order;
    for (const Request& request : memory.requests) {
      order.push_back(request.line);
    }
    return order;
  }
};

}  // namespace

TEST_CASE_METHOD(OneScheduler, "the scheduler's policy decides which warp goes first") {
  const bool round_robin = GENERATE(false, true);
  CHECK(order_of(round_robin ? "round_robin" : "oldest_first", op("LDG.E.STRONG.GPU")) ==
        (round_robin ? std::vector<Line>{1, 2, 0, 1, 2, 0} : std::vector<Line>{0, 0, 1, 1, 2, 2}));
}

TEST_CASE_METHOD(OneScheduler,
                 "a block's warps take turns by default, and under GTO the oldest lead") {
  const bool gto = GENERATE(false, true);
  const Instruction load = with_control(op("LDG.E.STRONG.GPU"), {.stall = 2});
  CHECK(order_of(gto ? "oldest_first" : "oldest_block", load) ==
        (gto ? std::vector<Line>{0, 1, 0, 1, 2, 2} : std::vector<Line>{0, 1, 2, 0, 1, 2}));
}

TEST_CASE_METHOD(SmRig, "control fields add to the register dependences") {
  SECTION("a stall count, unless the config ignores it") {
    gpu.sm.stall_counts = GENERATE(true, false);
    CHECK(time(1, {with_control(op("NOP"), {.stall = 9}), op("NOP")}) ==
          (gpu.sm.stall_counts ? 10 : 2));
  }
  SECTION("a counter held until the result is written") {
    CHECK(time(1, {with_control(op("LDG.E", {4}), {.write_counter = 2}),
                   with_control(op("NOP"), {.wait_mask = 0b100})}) == kMissTime + 1);
  }
  SECTION("a counter held until the operands are read") {
    CHECK(time(1, {with_control(op("STS"), {.read_counter = 0}),
                   with_control(op("NOP"), {.wait_mask = 0b1})}) == 2 + 7 + 1);
  }
}

TEST_CASE_METHOD(SmRig, "operands in one register bank hold up issue, unless they are reused") {
  std::vector<Instruction> code;
  const bool reuse = GENERATE(false, true);
  for (Register result = 10; result < 20; ++result) {
    code.push_back(with_control(op("FFMA", {result}, {0, 2, 4}), {.stall = 1}));
    code.back().sources[0].reuse = code.back().sources[1].reuse = reuse;
  }
  // The bank reads one register a cycle, and issue runs at most three cycles ahead of it.
  CHECK(time(1, code) == (reuse ? 10 : 26));
  CHECK(counters().machine[MachineCount::RegisterReads] == (reuse ? 12 : 30));
  CHECK(count(5, InstructionCount::RegisterConflicts) == (reuse ? 0 : 2));
}

TEST_CASE_METHOD(SmRig, "the read window hides that many cycles of register bank conflicts") {
  gpu.registers.read_window = GENERATE(1, 2, 5);
  const bool reuse = GENERATE(false, true);
  Instruction conflicting = with_control(op("FFMA", {10}, {0, 2, 4}), {.stall = 1});
  Instruction lone = with_control(op("FADD", {11}, {1}), {.stall = 1});
  conflicting.sources[0].reuse = lone.sources[0].reuse = reuse;
  time(1, {lone, conflicting});
  CHECK(count(0, InstructionCount::RegisterConflicts) == 0);
  CHECK(count(1, InstructionCount::RegisterConflicts) ==
        3 - std::min(3U, gpu.registers.read_window));
}

TEST_CASE_METHOD(SmRig, "a branch with no control fields takes the config's stall count") {
  gpu.sm.control_stall = 9;
  CHECK(time(1, {op("BRA"), op("NOP")}) == 9 + 5 + 1);
}

TEST_CASE("an instruction's timing comes from its typed fields, and not from its text") {
  const GpuConfig gpu = plain_gpu();
  const auto without_text = [&gpu](const char* opcode) {
    Instruction instruction = op(opcode);
    instruction.opcode.clear();
    return decode(instruction, gpu);
  };
  CHECK(without_text("BSYNC").latency == gpu.sm.reconverge_latency);
  CHECK(without_text("MEMBAR.SC.GPU").route == Route::Fence);
  CHECK(without_text("MEMBAR.ALL.CTA").route == Route::Arithmetic);
  CHECK(without_text("REDG.E.ADD.F32.FTZ.RN.STRONG.GPU").floating_point);
  CHECK(!without_text("REDG.E.ADD.STRONG.GPU").floating_point);
  CHECK(without_text("ATOMS.POPC.INC.32").bank_access == BankAccess::Store);
  CHECK(without_text("ATOMS.ADD").bank_access == BankAccess::Atomic);
}

TEST_CASE_METHOD(SmRig, "the instruction cache's lines and ways are the config's") {
  gpu.instruction_cache.size = 512;
  const auto [line_size, ways, misses] = GENERATE(table<std::uint64_t, std::uint32_t, unsigned>(
      {{128, 4, 3}, {256, 2, 2}, {128, 1, 5}, {256, 1, 4}}));
  gpu.instruction_cache.line_size = line_size;
  gpu.instruction_cache.ways = ways;
  // PCs 0 and 512 share a set.
  time(1, repeated(op("NOP"), 33), [](WarpScript& warp) {
    for (const std::uint32_t index : {0, 8, 32, 0, 32}) {
      warp.run(index);
    }
  });
  CHECK(counters().machine[MachineCount::InstructionCacheMisses] == misses);
}

TEST_CASE_METHOD(SmRig, "a read's header occupies the port for the config's cycles") {
  gpu.crossbar.header_cycles = 3;
  CHECK(time(1, {op("LDG.E", {4}), kUse}) == kMissTime + 2 + 1);
}

TEST_CASE_METHOD(SmRig, "a shared load takes its latency, and two cycles more for each conflict") {
  const unsigned ways = GENERATE(1, 2, 32);
  CHECK(time(1, {op("LDS", {4}), kUse}, strided(0, 4 * ways)) == 23 + 2 * (ways - 1) + 1);
  CHECK(count(0, InstructionCount::Wavefronts) == ways);
  CHECK(count(0, InstructionCount::WarpCycles) == 23 + 2 * (ways - 1));
}

TEST_CASE_METHOD(SmRig, "shared atomics on one word take turns, where loads are broadcast") {
  time(1, {op("ATOMS.ADD"), op("LDS")}, strided(0, 0));
  CHECK(count(0, InstructionCount::Wavefronts) == 32);
  CHECK(count(1, InstructionCount::Wavefronts) == 1);
}

TEST_CASE_METHOD(SmRig, "a constant load replays for each distinct address") {
  const unsigned stride = GENERATE(0, 4);
  CHECK(time(1, {op("LDC", {4}, {2}), kUse}, strided(0, stride)) ==
        (stride == 0 ? 29 : 29 + 31 * 11));
}

TEST_CASE_METHOD(SmRig, "cold code and constants take a fixed time to fetch") {
  SECTION("code") {
    gpu.instruction_cache.miss_latency = 50;
    // The first line is asked for a cycle before the block could issue, the second as the last
    // instruction of the first issues.
    CHECK(time(1, repeated(op("NOP"), 9)) == 49 + 7 + 50 + 1);
  }
  SECTION("a constant operand") {
    gpu.constant.cache.miss_latency = 70;
    Instruction add = op("FADD", {0});
    add.constant_address = 3 << 16;
    CHECK(time(1, {add, op("NOP"), op("NOP"), op("NOP"), add}) == 70 + 4 + 1);
  }
  SECTION("a constant behind the code that is being fetched ahead") {
    gpu.constant.cache.miss_latency = 70;
    gpu.instruction_cache.miss_interval = 20;
    gpu.instruction_cache.prefetch = GENERATE(1, 3);
    Instruction add = op("FADD", {0});
    add.constant_address = 3 << 16;
    CHECK(time(1, {add}) == (gpu.instruction_cache.prefetch + 1) * 20 + 70);
  }
}

TEST_CASE_METHOD(SmRig, "a load misses, and the next one hits") {
  SECTION("global") {
    CHECK(time(1, {op("LDG.E", {4}), op("LDG.E", {4}), kUse}) == kMissTime + 31 + 1);
    CHECK(count(1, InstructionCount::L1HitSectors) == 4);
  }
  SECTION("texture") {
    CHECK(time(1, {op("TLD", {4}, {2}), op("TLD", {4}, {2}), kUse}) == kMissTime + 57 + 88 + 1);
  }
  SECTION("but not if it bypasses the L1") {
    CHECK(time(1, {op("LDG.E", {4}), op("LDG.E.STRONG.GPU", {4}), kUse}) == 2 * kMissTime + 1);
  }
  SECTION("nor if there is no L1") {
    gpu.l1.enabled = false;
    CHECK(time(1, {op("LDG.E", {4}), op("LDG.E", {4}), kUse}) == 2 * kMissTime + 1);
  }
}

TEST_CASE_METHOD(SmRig, "a reader of any register of a wide result waits") {
  const auto last = static_cast<Register>(GENERATE(4, 7));
  // Four lines leave a cycle apart, and take four cycles on the data path.
  CHECK(time(1, {op("LDG.E.128", {4}), op("FADD", {20}, {last})}, strided(kBuffer, 16)) ==
        kMissTime + 3 + 3 + 1);
}

TEST_CASE_METHOD(SmRig, "misses of one line merge, and misses in flight are bounded") {
  SECTION("merged") {
    time(8, {op("LDG.E", {4})});
    CHECK(memory.requests.size() == 1);
  }
  SECTION("bounded") {
    gpu.l1.mshrs = 1;
    CHECK(time(1, {op("LDG.E", {4}), kUse}, strided(kBuffer, 8)) ==
          kMissTime + kMemoryTime + 1 + 2 + 1);
  }
}

TEST_CASE_METHOD(SmRig, "stores write through, and leave whole sectors in the L1") {
  const unsigned stride = GENERATE(4, 8);
  time(1, {op("STG.E"), op("LDG.E", {4})}, strided(kBuffer, stride));
  CHECK(memory.requests.at(0).kind == RequestKind::Write);
  CHECK(count(1, InstructionCount::L1HitSectors) == (stride == 4 ? 4 : 0));
}

TEST_CASE_METHOD(SmRig, "a store joins one to the same line that has not left yet") {
  time(1, repeated(op("STG.E"), 2), [](WarpScript& warp) {
    warp.access(0, strided(kBuffer, 8));
    warp.access(1, strided(kBuffer + 4, 8));
  });
  REQUIRE(memory.requests.size() == 3);
  CHECK(memory.requests[1].bytes.whole_sectors() == 0xf);
}

TEST_CASE_METHOD(SmRig, "each store that merges keeps the line waiting for the next") {
  gpu.l1.merge_window = 6;
  time(16, {op("STG.E")}, strided(kBuffer, 0));
  CHECK(memory.requests.size() == 1);
}

TEST_CASE_METHOD(SmRig, "a wider data stage moves as many more wavefronts") {
  gpu.load_store.data_width = GENERATE(1, 2, 3);
  const double wavefronts = 16 * 32 * 32;
  CHECK(static_cast<double>(time(16, repeated(op("LDS"), 32), strided(0, 128))) ==
        Approx(wavefronts / gpu.load_store.data_width).epsilon(0.02));
}

TEST_CASE_METHOD(SmRig, "loads whose data has come do not hold up the next miss") {
  gpu.load_store.data_queue = 1;
  gpu.load_store.loads = 8;
  // The ninth load starts when the first eight's data comes, and not after their 32 cycles.
  CHECK(time(1, repeated(op("LDG.E.128"), 9), [](WarpScript& warp) {
          for (std::uint32_t index = 0; index < 9; ++index) {
            warp.access(index, strided(index < 8 ? kBuffer : 2 * kBuffer, 0));
          }
        }) < 2 * (kMemoryTime + 5));
}

TEST_CASE_METHOD(SmRig, "the L1 holds as many lines at a power-of-two stride as side by side") {
  constexpr unsigned kLoads = 48;
  const Address stride = GENERATE(128, 4096, 1 << 20);
  time(1, repeated(op("LDG.E", {4}), 2), [stride](WarpScript& warp) {
    for (unsigned load = 0; load < 2 * kLoads; ++load) {
      warp.access(load / kLoads, strided(kBuffer + load % kLoads * kWarpSize * stride, stride));
    }
  });
  CHECK(count(1, InstructionCount::L1HitSectors) == kLoads * kWarpSize);
}

TEST_CASE_METHOD(SmRig, "a fetch by coordinates, or of 16 bytes, keeps the texture unit longer") {
  gpu.texture.sample_interval = 10;
  const auto [opcode, bytes, interval] = GENERATE(table<std::string, std::uint8_t, Cycle>(
      {{"TLD", 4, 4}, {"TLD", 16, 8}, {"TEX", 4, 10}, {"TEX", 16, 20}}));
  Instruction fetch = op(opcode);
  fetch.bytes = bytes;
  classify_opcode(fetch);
  CHECK(decode(fetch, gpu).texture_cycles == interval);
}

TEST_CASE_METHOD(SmRig, "reading a block's index takes a turn on the data path") {
  const auto [text, route] = GENERATE(table<std::string, Route>(
      {{"S2R R0, SR_CTAID.X", Route::Shuffle}, {"S2R R0, SR_TID.X", Route::Arithmetic}}));
  Instruction read = op("S2R", {0});
  read.text = text;
  classify_opcode(read);
  CHECK(decode(read, gpu).route == route);
}

TEST_CASE_METHOD(SmRig, "reads of one line merge while the first waits to leave") {
  gpu.l1.merge_window = GENERATE(0, 16);
  time(4, {op("LDG.E.U8", {4})},
       [](WarpScript& warp) { warp.access(0, strided(kBuffer + Address{32} * warp.warp(), 1)); });
  CHECK(memory.requests.size() == (gpu.l1.merge_window == 0 ? 4 : 1));
}

TEST_CASE_METHOD(SmRig, "a hit overtakes an older miss") {
  const std::vector code{op("LDG.E", {4}), kUse, op("LDG.E", {6}), op("LDG.E", {4}), kUse};
  time(1, code, [](WarpScript& warp) {
    for (std::uint32_t index = 0; index < 5; ++index) {
      warp.access(index, strided(index == 2 ? 2 * kBuffer : kBuffer, 4));
    }
  });
  CHECK(count(3, InstructionCount::WarpCycles) < 40);
}

TEST_CASE_METHOD(SmRig, "one warp's conflicts go at half the rate of two warps'") {
  const unsigned warps = GENERATE(1, 2);
  CHECK(time(warps, repeated(op("STS"), 8 / warps), strided(0, 128)) ==
        (warps == 1 ? 7 * 63 : 7 * 32));
}

TEST_CASE_METHOD(SmRig, "a scheduler hands over a register every two cycles") {
  CHECK(time(1, repeated(op("STS.128", {}, {2, 4}), 4), strided(0, 16)) == 3 * 10);
}

TEST_CASE_METHOD(SmRig, "constants a stride apart can thrash one set") {
  gpu.constant.cache.size = 2048;
  const Address stride = GENERATE(64, 512);
  time(1, repeated(op("LDC", {4}, {2}), 2), [stride](WarpScript& warp) {
    warp.access(0, strided(0, stride), 0xff);
    warp.access(1, strided(0, stride), 0xff);
  });
  CHECK(counters().machine[MachineCount::ConstantCacheMisses] == (stride == 64 ? 8 : 16));
}

TEST_CASE_METHOD(SmRig, "cp.async reads its source once for each pass of its destination") {
  time(1, {op("LDGSTS.E")}, [](WarpScript& warp) {
    LaneArray halves = strided(kBuffer, 4);
    halves[1] += 124;
    halves[9] += 92;
    warp.access(0, halves);
  });
  // Lanes 1 and 9 share a sector, and a bank with lane 0.
  CHECK(count(0, InstructionCount::Sectors) == 4 + 1 + 1);
}

TEST_CASE_METHOD(SmRig, "local memory is interleaved by thread, and private to each warp") {
  time(2, {op("STL.64")}, strided(16, 0));
  CHECK(count(0, InstructionCount::Sectors) == 2 * 8);
  REQUIRE(memory.requests.size() == 4);
  // The second warp's stack of 1 KiB a thread follows the first's.
  CHECK(memory.requests[2].line - memory.requests[0].line == 1024 * kWarpSize / kLineBytes);
}

TEST_CASE_METHOD(SmRig, "an empty mask makes no traffic, but takes a pass") {
  CHECK(time(1, {op("LDG.E", {4}), kUse}, [](WarpScript& warp) {
          warp.access(0, strided(kBuffer, 4), 0);
          warp.run(1);
        }) == 23 + 1);
  CHECK(memory.requests.empty());
}

TEST_CASE_METHOD(SmRig, "a fence waits for the warp's stores to be acknowledged") {
  gpu.sm.fence_latency = 1;
  CHECK(time(1, {op("STG.E"), op("MEMBAR.SC.GPU")}) == 1 + 4 + kMemoryTime + 1 + 1);
}

TEST_CASE_METHOD(SmRig, "a wait for copies lets the newest groups stay pending") {
  const auto pending = static_cast<std::uint8_t>(GENERATE(0, 1));
  Instruction wait = op("DEPBAR.LE");
  wait.pending_groups = pending;
  time(1, {op("LDGSTS.E"), op("LDGDEPBAR"), wait, op("NOP")});
  CHECK(counters().stalls[Stall::GlobalMemory] == (pending == 0 ? kMissTime - 2 : 0));
  CHECK(count(0, InstructionCount::Wavefronts) == 1);
}

TEST_CASE_METHOD(SmRig, "a barrier holds warps until the last has come, or ended") {
  const std::vector code{op("LDS", {4}), kUse, barrier({}), op("NOP")};
  const bool second_arrives = GENERATE(true, false);
  const Cycle cycles = time(2, code, [second_arrives](WarpScript& warp) {
    if (warp.warp() == 1) {
      warp.access(0, strided(0, 4));
      warp.run(1);
    }
    if (warp.warp() == 0 || second_arrives) {
      warp.run(2, 3);
    }
  });
  CHECK(cycles == (second_arrives ? 24 : 23) + 14 + 1);
}

TEST_CASE_METHOD(SmRig, "a named barrier waits only for its count, and an arrival goes on") {
  const std::vector code{barrier({1, true, 64}), barrier({1, false, 64}),
                         with_control(op("NOP"), {.stall = 15})};
  CHECK(time(3, code, [](WarpScript& warp) {
          warp.run(warp.warp());
          warp.run(2);
        }) == 15 + 15 + 1);
  CHECK(counters().stalls[Stall::Barrier] == 15);
}

TEST_CASE_METHOD(SmRig, "barriers that cannot complete are reported at once") {
  const std::vector code{barrier({.number = 0}), barrier({.number = 1})};
  CHECK_THROWS_WITH(time(2, code, [](WarpScript& warp) { warp.run(warp.warp()); }),
                    contains("block (0,0,0)") &&
                        contains("warp 1 at PC 0x0010 waits at barrier 1, which has 1 of 2 warps"));
}
