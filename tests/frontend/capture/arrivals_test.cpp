// Arrivals at named barriers that depend on unknown values.
#include "base/lists.hpp"
#include "recording.hpp"
#include "sketch.hpp"

namespace gpusim::capture {
namespace {

using Code = std::vector<std::string>;

/// Warps 0 to 2 run `producer`, in which R0 and P1 are unknown. Warp 3 waits at barrier 2, once for
/// each count of threads.
Listing with_consumer(const Code& producer, const std::vector<unsigned>& waits) {
  Code code{"S2R R3, SR_TID.X", "ISETP.LT.AND P0, PT, R3, 0x60, PT", "@P0 BRA `(.L_producer)"};
  for (const unsigned threads : waits) {
    code.push_back(fmt::format("BAR.SYNC 0x2, {:#x}", threads));
  }
  append_range(code, Code{"BRA `(.L_end)", ".L_producer:", "S2R R0, SR_CLOCKLO",
                          "ISETP.EQ.AND P1, PT, R0, RZ, PT"});
  append_range(code, producer);
  append_range(code, Code{".L_end:", "EXIT"});
  Sketch sketch(code);
  for (unsigned warp = 0; warp < 3; ++warp) {
    sketch.next_warp();
  }
  for (std::size_t wait = 0; wait < waits.size(); ++wait) {
    sketch.wait(3 + wait, 2, waits[wait]);
  }
  return sketch.trace();
}

/// Such as "0 at 2 of 64", for each arrival with an active lane.
Code arrivals_of(const Listing& kernel) {
  Code arrivals;
  for (const Listed& each : executions_of(kernel, "BAR.ARV")) {
    const Instruction& instruction = kernel.code.instructions[each.instruction];
    if (each.mask != 0 && instruction.operation == Operation::Barrier) {
      arrivals.push_back(fmt::format("{} at {} of {}", each.warp.warp, instruction.barrier.number,
                                     instruction.barrier.threads));
    }
  }
  return arrivals;
}

bool is_whole(const Listing& kernel) {
  return !has_note(kernel, Note::Level::Incomplete, "") &&
         has_note(kernel, Note::Level::Assumption, "In 1 block, unknown values decide which warps");
}

}  // namespace

TEST_CASE("A barrier's count says how many arrivals of unknown guard happened") {
  const Listing one = with_consumer({"@P1 BAR.ARV 0x2, 0x40"}, {64});
  CHECK(arrivals_of(one) == Code{"0 at 2 of 64"});
  CHECK(is_whole(one));
  CHECK(arrivals_of(with_consumer({"@P1 BAR.ARV 0x2, 0x80"}, {128})) ==
        Code{"0 at 2 of 128", "1 at 2 of 128", "2 at 2 of 128"});
  const Listing unawaited = with_consumer({"@P1 BAR.ARV 0x2, 0x40"}, {});
  CHECK(arrivals_of(unawaited).empty());
  CHECK(is_whole(unawaited));
}

TEST_CASE("Known arrivals count before doubtful ones") {
  const Listing kernel = with_consumer(
      {"ISETP.GE.AND P2, PT, R3, 0x40, PT", "@P2 BAR.ARV 0x2, 0x60", "@P1 BAR.ARV 0x2, 0x60"},
      {96});
  CHECK(arrivals_of(kernel) == Code{"0 at 2 of 96", "2 at 2 of 96"});
}

TEST_CASE("An arrival's unknown operands are those of the wait that needs it") {
  for (const char* arrival : {"BAR.ARV R0, 0x80", "BAR.ARV 0x2, R0", "BAR.ARV R0, R0"}) {
    INFO(arrival);
    const Listing kernel = with_consumer({arrival}, {128});
    CHECK(arrivals_of(kernel) == Code{"0 at 2 of 128", "1 at 2 of 128", "2 at 2 of 128"});
    CHECK(is_whole(kernel));
  }
}

TEST_CASE("A branch on an unknown value goes through an arrival only if it is needed") {
  const Code skipped{"@P1 BRA `(.L_end)", "NOP", "@P1 BRA `(.L_end)", "BAR.ARV 0x2, 0x60"};
  const Code shorter{"@P1 BRA `(.L_other)",
                     "BAR.ARV 0x2, 0x60",
                     "BRA `(.L_end)",
                     ".L_other:",
                     "NOP",
                     "NOP",
                     "NOP"};
  for (const Code& producer : {skipped, shorter}) {
    const Listing kernel = with_consumer(producer, {96});
    CHECK(arrivals_of(kernel) == Code{"0 at 2 of 96", "1 at 2 of 96"});
    CHECK(is_whole(kernel));
  }
}

TEST_CASE("Producers that run ahead arrive every time, if the waits need that") {
  const Code twice(2, "@P1 BAR.ARV 0x2, 0x80");
  const Listing kernel = with_consumer(twice, {128, 128});
  CHECK(arrivals_of(kernel).size() == 6);
  CHECK(is_whole(kernel));
}

TEST_CASE("An arrival in a loop goes to the round in which its barrier is awaited") {
  // After a vote in each of four rounds, warp 0 may arrive and warp 1 may wait.
  Sketch sketch({"S2R R3, SR_TID.X", "ISETP.LT.AND P1, PT, R3, 0x20, PT",
                 ".L_top:", "BAR.RED.OR 0x0, PT", "B2R.RESULT RZ, P0", "@P0 BRA P1, `(.L_arrive)",
                 "@P0 BAR.SYNC 0x3, 0x40", "BRA `(.L_next)", ".L_arrive:", "BAR.ARV 0x3, 0x40",
                 ".L_next:", "IADD3 R0, R0, 0x1, RZ", "ISETP.NE.AND P2, PT, R0, 0x4, PT",
                 "@P2 BRA `(.L_top)", "EXIT"});
  for (unsigned round = 0; round < 4; ++round) {
    sketch.wait(2, 0, 0);
  }
  sketch.next_warp();
  for (unsigned round = 0; round < 4; ++round) {
    sketch.wait(2, 0, 0);
    if (round % 3 == 0) {
      sketch.wait(5, 3, 64);
    }
  }
  const Listing kernel = sketch.trace();
  std::string first_warp;
  for (const Listed& each : executions_of(kernel, "BAR")) {
    if (each.warp.warp == 0 && each.mask != 0) {
      first_warp += kernel.code.instructions[each.instruction].barrier.waits ? "vote " : "arrive ";
    }
  }
  CHECK(first_warp == "vote arrive vote vote vote arrive ");
  CHECK(arrivals_of(kernel) == Code(2, "0 at 3 of 64"));
  CHECK(is_whole(kernel));
}

TEST_CASE("Barriers are left out if their counts do not say which arrivals happened") {
  const Listing kernel = with_consumer(Code(3, "@P1 BAR.ARV 0x2, 0x80"), {128, 128});
  CHECK(has_note(kernel, Note::Level::Incomplete, "the barriers' counts do not tell"));
  CHECK(std::ranges::count(kernel.code.instructions, Operation::Barrier, &Instruction::operation) ==
        0);
}

TEST_CASE("A ticket that may decide an arrival is recorded") {
  Sketch sketch({"ATOMG.E.ADD.STRONG.GPU PT, R0, [R4.64], R6", "ISETP.EQ.AND P0, PT, R0, 0x1, PT",
                 "@P0 BAR.ARV 0x2, 0x40", "EXIT"});
  sketch.access(0, 0);
  sketch.next_warp();
  sketch.access(0, 1);
  const Listing kernel = sketch.trace();
  CHECK(arrivals_of(kernel) == Code{"1 at 2 of 64"});
  CHECK(kernel.info.notes.empty());
}

TEST_CASE("Recorded kernels whose arrivals depend on tickets and votes are whole") {
  const Recording recording("arrivals");
  for (const char* name : {"global_ticket", "shared_ticket"}) {
    const Listing kernel = recording.kernel(name);
    CHECK(arrivals_of(kernel).size() == 2);
    CHECK(kernel.info.notes.empty());
  }
  const Listing voted = recording.kernel("voted");
  CHECK(arrivals_of(voted) == Code(3, "0 at 3 of 64"));
  CHECK(is_whole(voted));
  const Listing counted = recording.kernel("counted");
  CHECK(arrivals_of(counted) == Code{"0 at 7 of 96", "1 at 7 of 96"});
  CHECK(is_whole(counted));
}

}  // namespace gpusim::capture
