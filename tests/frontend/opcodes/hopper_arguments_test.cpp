// The instructions are as ptxas 13.0 emits them for sm_90a.

#include "executor/hopper_arguments.hpp"

#include "executor/decode.hpp"
#include "isa/sass/sass.hpp"
#include "isa/tensor_descriptor.hpp"
#include "no_surroundings.hpp"
#include "support/catch.hpp"

namespace gpusim::sass {
namespace {

constexpr SharedWindow kSecondBlock{.rank = 1, .start = 0x400};

/// One instruction, and a warp whose registers hold what the test gives.
struct Decoded {
  using Registers = std::initializer_list<std::pair<const char*, std::uint32_t>>;

  Decoded(const std::string& text, Registers registers)
      : instruction(capture::parse_sass(text).instruction) {
    op = decode({.code = {{instruction}}, .flow = {{}}, .first_words = {0}}).front();
    REQUIRE(op.role == Role::Asynchronous);
    warp.reset();
    warp.mask = kAllLanes;
    std::vector<Register> given;
    for (const auto& [name, value] : registers) {
      given.push_back(parse_register(name).value_or(0));
      warp.write({.index = given.back()}, Warp::broadcast(value));
    }
    CHECK(argument_registers(instruction, op) == given);
  }

  BulkCopyArguments copy() const { return bulk_copy_of(op, warp, kSecondBlock); }
  MbarrierAction action() const {
    return unpack_mbarrier_action(mbarrier_sets_of(op, warp, kSecondBlock)[1][5]);
  }

  Instruction instruction;
  Op op;
  NoSurroundings outside;
  ConstantBanks banks;
  Warp warp{outside, banks};
};

TEST_CASE("A tensor copy's arguments come from runs of uniform registers") {
  const Decoded load("UTMALDG.4D.IM2COL.MULTICAST [UR8], [UR6], UR4, desc[UR16]",
                     {{"UR8", 0x1000c00},
                      {"UR9", 0x1000408},
                      {"UR10", 64},
                      {"UR11", -1U},
                      {"UR12", 2},
                      {"UR13", 3},
                      {"UR6", 0x80},
                      {"UR7", 0x7f},
                      {"UR4", 0x30201},
                      {"UR16", 0},
                      {"UR17", 0x12f00000}});
  CHECK(load.copy().map_address == 0x7f00000080);
  CHECK(load.copy().copy == BulkCopy{.coordinates = {64, -1, 2, 3},
                                     .filter_offsets = {1, 2},
                                     .shared = 0x800,
                                     .mbarrier = 8,
                                     .multicast = 3,
                                     .hint = L2Hint::EvictFirst});
  const Decoded store("UTMAREDG.2D.ADD [UR8], [UR6]",
                      {{"UR8", 0x1000400}, {"UR9", 4}, {"UR10", 5}, {"UR6", 0}, {"UR7", 1}});
  CHECK(store.copy().copy == BulkCopy{.kind = BulkCopy::Kind::Reduce, .coordinates = {4, 5}});
  const Decoded prefetch("UTMAPF.L2.1D [UR12], [UR8]", {{"UR12", 7}, {"UR8", 0}, {"UR9", 1}});
  CHECK(prefetch.copy().copy == BulkCopy{.kind = BulkCopy::Kind::Prefetch, .coordinates = {7}});
}

TEST_CASE("A linear copy's arguments depend on its direction") {
  using enum BulkCopy::Kind;
  CHECK(Decoded("UBLKCP.S.G [UR6], [UR8], UR4",
                {{"UR6", 0x1000500}, {"UR7", 0x1000400}, {"UR8", 16}, {"UR9", 1}, {"UR4", 4}})
            .copy()
            .copy == BulkCopy{.address = 0x100000010, .bytes = 64, .shared = 0x100});
  CHECK(Decoded("UBLKCP.G.S [UR6], [UR5], UR4",
                {{"UR6", 32}, {"UR7", 0}, {"UR5", 0x1000500}, {"UR4", 1}})
            .copy()
            .copy == BulkCopy{.kind = Store, .address = 32, .bytes = 16, .shared = 0x100});
  CHECK(Decoded("UBLKRED.S.S.ADD.U64 [UR6], [UR5], UR4",
                {{"UR6", 0x600}, {"UR7", 0x408}, {"UR5", 0x1000500}, {"UR4", 1}})
            .copy()
            .copy == BulkCopy{.kind = ClusterReduce,
                              .address = 0x1000200,
                              .bytes = 16,
                              .shared = 0x100,
                              .mbarrier = 0x1000008});
  CHECK(Decoded("UBLKPF.L2 [UR8], UR4, desc[UR6]",
                {{"UR8", 48}, {"UR9", 0}, {"UR4", 2}, {"UR6", 0}, {"UR7", 0x14f00000}})
            .copy()
            .copy ==
        BulkCopy{.kind = Prefetch, .address = 48, .bytes = 32, .hint = L2Hint::EvictLast});
}

TEST_CASE("A product reads B's descriptor, and A's unless A is in registers") {
  const Decoded shared("HGMMA.SP.64x16x32.F32 R24, gdesc[UR8].tnspB, R24, UP0, R40, 0x1, gsb0",
                       {{"UR8", 0x10040}, {"UR9", 1}, {"UR10", 0x80}, {"UR11", 2}});
  CHECK(warpgroup_mma_of(shared.op, shared.warp, kSecondBlock) ==
        WarpgroupMma{0x100010000, 0x200000040, true});
  CHECK(shared.op.has("tnspB"));
  CHECK(shared.instruction.sources ==
        std::vector<Operand>{{264, 2, 0}, {266, 2, 1}, {24, 8, 2}, {328}, {40, 1, 2}});
  const Decoded held("IGMMA.64x8x32.S8.S8 R24, R28, gdesc[UR8], R24",
                     {{"UR10", 0x80}, {"UR11", 0}});
  CHECK(warpgroup_mma_of(held.op, held.warp, kSecondBlock) == WarpgroupMma{.b = 0x40});
  CHECK(held.instruction.sources == std::vector<Operand>{{28, 4, 0}, {266, 2, 1}, {24, 4, 2}});
}

TEST_CASE("Each form of SYNCS is one action") {
  using enum MbarrierAction::Kind;
  const auto arrival = [](const std::string& modifiers) {
    return Decoded("SYNCS.ARRIVE.TRANS64" + modifiers + " RZ, [UR4], R9", {{"UR4", 0}, {"R9", 48}})
        .action();
  };
  CHECK(arrival("") == MbarrierAction{Arrive, 1, 48});
  CHECK(arrival(".A1T0") == MbarrierAction{Arrive, 1, 0});
  CHECK(arrival(".OPTOUT.ART0") == MbarrierAction{ArriveAndDrop, 48, 0});
  CHECK(arrival(".RED.A0TX") == MbarrierAction{Arrive, 0, -48});
  CHECK(Decoded("SYNCS.EXCH.64 URZ, [UR9], UR4", {{"UR9", 0}, {"UR4", 0xffffd << 1}, {"UR5", 0}})
            .action() == MbarrierAction{Init, 3});
  CHECK(Decoded("SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [R5+URZ], R3", {{"R5", 0}, {"R3", 1U << 31}})
            .action() == MbarrierAction{Wait, 1});
  CHECK(Decoded("ARRIVES.LDGSTSBAR.64.ARVCNT [UR4]", {{"UR4", 0}}).action() ==
        MbarrierAction{ArriveAfterCopies, 1});
  const Decoded remote("SYNCS.ARRIVE.TRANS64.RED.A1T0 RZ, [R0+URZ+0x8], RZ", {{"R0", 0x2000400}});
  CHECK(mbarrier_sets_of(remote.op, remote.warp, kSecondBlock)[0][0] == 0x3000008);
  const Decoded store("STAS.128 [R16.64], R4", {{"R16", 0x410}, {"R17", 0x408}});
  CHECK(async_store_sets_of(store.op, store.warp, kSecondBlock)[1][0] == 0x1000008);
}

TEST_CASE("A tensor map survives its 128 bytes") {
  TensorDescriptor tiled{{.address = 0x7f0000000100,
                          .rank = 2,
                          .element_bytes = 2,
                          .sizes = {16, 16, 1, 1, 1},
                          .strides = {0, 32},
                          .box = {16, 8, 1, 1, 1}},
                         TensorDescriptor::Element::F16};
  CHECK(std::bit_cast<std::array<std::uint32_t, 32>>(encode_tensor_descriptor(tiled)) ==
        std::array<std::uint32_t, 32>{0x100, 0x7f00, 0x310, 2, 0, 0, 0, 0, 15, 15, 0, 0, 0,
                                      0xf000000, 7, 0, 0x100, 0, 0x10});
  const TensorDescriptor im2col{{TensorMap::Mode::Im2col,
                                 64,
                                 5,
                                 4,
                                 {32, 9, 8, 7, 2},
                                 {0, 128, 2048, 1ULL << 20, 1ULL << 39},
                                 {32, 1024, 1, 1, 1},
                                 {1, 2, 1, 8, 1},
                                 {-1, -16, 15},
                                 {0, -2, 3},
                                 128,
                                 256},
                                TensorDescriptor::Element::F32,
                                0,
                                true,
                                true};
  CHECK(decode_tensor_descriptor(encode_tensor_descriptor(tiled)) == tiled);
  CHECK(decode_tensor_descriptor(encode_tensor_descriptor(im2col)) == im2col);
  CHECK_FALSE(decode_tensor_descriptor(TensorDescriptorBytes{}));
}

}  // namespace
}  // namespace gpusim::sass
