#include "isa/opcodes.hpp"

#include "support/catch.hpp"

namespace gpusim {
namespace {

TEST_CASE("opcodes give their true widths, policies, passes and register spans") {
  for (const auto& [opcode, bytes] :
       std::vector<std::pair<const char*, int>>{{"LDG.E.SYS", 4},
                                                {"LDG.E.S8", 1},
                                                {"STS.U16", 2},
                                                {"LDS.U.128", 16},
                                                {"LDGSTS.E.BYPASS.LTC128B.64", 8},
                                                {"RED.E.ADD.F64.RN", 8},
                                                {"ATOMG.E.MIN.S64", 8},
                                                {"ATOM.E.ADD.F16x2.RN", 4},
                                                {"REDG.E.ADD.F32x4", 16},
                                                {"LDSM.16.M88.4", 16}}) {
    CHECK(decode_opcode(opcode).bytes == bytes);
  }
  for (const auto& [opcode, passes] :
       std::vector<std::pair<const char*, int>>{{"IMAD", 1},
                                                {"IMAD.WIDE.U32", 2},
                                                {"HMMA.16816.F32", 2},
                                                {"HMMA.1688.F32.TF32", 2},
                                                {"HMMA.884.F32.F32.STEP0", 1},
                                                {"IMMA.16832.S8.S8", 2},
                                                {"DMMA.884", 4},
                                                {"HMMA.SP.16832.F16", 2},
                                                {"HGMMA.64x128x16.F32", 32},
                                                {"QGMMA.64x256x32.F32.E4M3", 64}}) {
    CHECK(decode_opcode(opcode).passes == passes);
  }
  for (const auto& [opcode, spans] : std::vector<std::pair<const char*, std::vector<int>>>{
           {"LDG.E.128", {4, 2, 4, 4}},
           {"STS.64", {2, 1, 2, 2}},
           {"LDSM.16.MT88.4", {4, 1, 4, 4}},
           {"DFMA", {2, 2, 2, 2}},
           {"IMAD.WIDE", {2, 1, 1, 2}},
           {"F2F.F32.F64", {1, 2, 2, 2}},
           {"I2F.F64", {2, 1, 1, 1}},
           {"HMMA.16816.F32", {4, 4, 2, 4}},
           {"HMMA.1688.F16", {2, 2, 1, 2}},
           {"HGMMA.64x128x16.F32", {64, 4, 1, 64}}}) {
    const RegisterSpans found = register_spans(opcode);
    CHECK(std::vector<int>{found.destination, found.sources[0], found.sources[1],
                           found.sources[2]} == spans);
  }
  CHECK(decode_opcode("LDG.E.SYS").cache_policy == CachePolicy::Default);
  CHECK(decode_opcode("LDG.E.STRONG.GPU").cache_policy == CachePolicy::BypassL1);
  CHECK(decode_opcode("LDG.E.EF").cache_policy == CachePolicy::EvictFirst);
  CHECK(decode_opcode("CCTL.E.PF2").operation == Operation::Prefetch);
  CHECK_FALSE(decode_opcode("BAR.ARV").barrier.waits);
  CHECK_FALSE(decode_opcode("").opcode_known);
  CHECK(addressing_lanes("LDSM.16.M88.2") == 0xffff);
  CHECK(parse_register("UP1") == kFirstUniformPredicate + 1);
  CHECK_FALSE(parse_register("R255"));
}

}  // namespace
}  // namespace gpusim
