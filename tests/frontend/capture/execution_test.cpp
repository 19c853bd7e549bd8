// How execution and records combine, on code written for the purpose.
#include "sketch.hpp"
#include "support/catch.hpp"

namespace gpusim::capture {

TEST_CASE("A loop's counter survives a spill, and a spill's guard is its mask") {
  const Listing kernel =
      Sketch({"MOV R1, 0x100", "S2R R3, SR_TID.X", "ISETP.LT.AND P1, PT, R3, 0x4, PT",
              "MOV R0, 0x5", ".L_top:", "STL [R1+0x8], R0", "MOV R0, RZ", "@P1 STL [R1+0xc], R0",
              "LDL R2, [R1+0x8]", "IADD3 R0, R2, -0x1, RZ", "ISETP.NE.AND P0, PT, R0, RZ, PT",
              "@P0 BRA `(.L_top)", "EXIT"})
          .trace();
  CHECK(masks_at(kernel, 6) == Masks(5, 0xf));
  CHECK(kernel.info.notes.empty());
}

TEST_CASE("A record goes to the trip in which its guard held") {
  Sketch sketch({".L_top:", "IADD3 R0, R0, 0x1, RZ", "ISETP.EQ.AND P1, PT, R0, 0x3, PT",
                 "@P1 STG.E [R2.64], R0", "ISETP.NE.AND P0, PT, R0, 0x4, PT", "@P0 BRA `(.L_top)",
                 "EXIT"});
  sketch.access(2);
  CHECK(masks_at(sketch.trace(), 2) == Masks{0, 0, kAllLanes, 0});
}

TEST_CASE("A value is unknown only in the lanes that got it, and only until it is replaced") {
  const auto trace_with = [](const std::string& replacement) {
    return Sketch({"S2R R3, SR_TID.X", "ISETP.LT.AND P1, PT, R3, 0x4, PT", "MOV R0, 0x3",
                   "@P1 S2R R0, SR_CLOCKLO", replacement, ".L_top:", "IADD3 R0, R0, -0x1, RZ",
                   "ISETP.GT.AND P0, PT, R0, RZ, PT", "@P0 BRA `(.L_top)", "EXIT"})
        .trace();
  };
  const Listing unknown = trace_with("NOP");
  CHECK(masks_at(unknown, 5) == Masks{kAllLanes, ~0xfU, ~0xfU});
  CHECK(text_of(unknown.info.notes).starts_with("Unknown values from S2R at 0x30 left a choice"));

  const Listing replaced = trace_with("@P1 MOV R0, 0x3");
  CHECK(masks_at(replaced, 5) == Masks(3, kAllLanes));
  CHECK(replaced.info.notes.empty());

  // A lane that reads another's register may read an unknown one.
  CHECK(masks_at(trace_with("SHFL.IDX PT, R0, R0, RZ, 0x1f"), 5) == Masks{kAllLanes});
}

TEST_CASE("The records overrule a load that raced") {
  Sketch sketch({"LDG.E R0, [R2.64]", "ISETP.EQ.AND P0, PT, R0, RZ, PT", "@P0 BRA `(.L_end)",
                 "STG.E [R2.64], R0", ".L_end:", "EXIT"});
  sketch.access(0, 0);
  sketch.access(3);
  const Listing kernel = sketch.trace();
  CHECK(masks_at(kernel, 3) == Masks{kAllLanes});
  CHECK(text_of(kernel.info.notes).starts_with("The records overruled execution 1 time,"));
}

TEST_CASE("A wrong value cannot keep a warp in a loop for longer than its launch took") {
  Sketch sketch({"LDG.E R0, [R2.64]", "ISETP.EQ.AND P0, PT, R0, RZ, PT", ".L_top:", "NOP", "NOP",
                 "NOP", "@P0 BRA `(.L_top)", "EXIT"});
  sketch.access(0, 0);
  const Listing kernel = sketch.trace();
  CHECK(kernel.info.warp_instructions < 500'000);
  CHECK(text_of(kernel.info.notes).starts_with("The records overruled execution 1 time,"));
}

}  // namespace gpusim::capture
