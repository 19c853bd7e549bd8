#include <rapidcheck.h>

#include <random>

#include "base/text.hpp"
#include "isa/arguments.hpp"
#include "isa/matrix_descriptor.hpp"
#include "isa/opcodes.hpp"
#include "opening.hpp"
#include "support/catch.hpp"
#include "trace/profile.hpp"

namespace gpusim {
namespace {

const std::string kPipeline = R"(let stages = 2
kernel pipeline grid 4 cluster 2 block 160 shared stages*8KiB + 64
map tiles 0x10000000 bytes 2 sizes 1024,256 box 64,64 swizzle 128 promotion 256
let full = stages*8KiB
warp 0
mbarrier.init full + 8*lane count 1 lanes 0-1
warp all
cluster.sync
warp 4
setmaxnreg 40
repeat 3 as k
  let stage = k % stages
  mbarrier.arrive full + 8*stage expect 8KiB
  tma.load tiles at 64*k, 64*cluster - 8 to 8KiB*stage mbarrier full + 8*stage multicast 3 if 1 - rank
end
warp 0-3
repeat 3 as k
  mbarrier.wait full + 8*(k % stages) phase k / stages
  wgmma m64n64k16 bf16 a 32*i b 8KiB + 32*i repeat 2
  wgmma.commit
  wgmma.wait 1
end
)";

LaneAddresses view_of(const ListedSet& set) {
  return {.mask = set.mask, .offsets = &set.addresses};
}

/// The executions of one operation by one warp.
std::vector<Listed> executions_of(const Listing& listing, Operation operation, WarpId warp = {}) {
  std::vector<Listed> found = listing.executions;
  std::erase_if(found, [&](const Listed& each) {
    return each.warp != warp || listing.code.instructions[each.instruction].operation != operation;
  });
  return found;
}

BulkCopy copy_of(const Listed& execution) {
  return unpack_bulk_copy(view_of(execution.sets.at(0)));
}

MbarrierAction action_of(const Listed& execution, unsigned lane = 0) {
  return unpack_mbarrier_action(execution.sets.at(1).addresses.at(lane));
}

/// Returns the text, having checked that it holds all of the kernel.
std::string text_after_round_trip(const Trace& trace) {
  const ScratchFolder folder;
  trace.save(folder.path() / "text", TraceFormat::Text);
  const Trace copy = Trace::open(folder.path() / "text");
  const Listing before = list_kernel(trace.file());
  const Listing after = list_kernel(copy.file());
  CHECK(bool(after.executions == before.executions));
  CHECK(bool(after.code.instructions == before.code.instructions));
  CHECK(after.info.cluster == before.info.cluster);
  CHECK(std::ranges::equal(copy.file().open_kernel(0).tensor_maps(),
                           trace.file().open_kernel(0).tensor_maps()));
  return folder.read("text");
}

TEST_CASE("a pipeline's copies have their map, tile, stage and mbarrier") {
  const Trace trace = open_content(kPipeline);
  const Listing listing = list_kernel(trace.file());
  CHECK(listing.info.cluster == Dim3{2});
  CHECK(listing.info.shared_bytes == 16448);
  CHECK(trace.file().open_kernel(0).tensor_maps()[0] == TensorMap{.address = 0x10000000,
                                                                  .rank = 2,
                                                                  .element_bytes = 2,
                                                                  .sizes = {1024, 256, 1, 1, 1},
                                                                  .strides = {0, 2048},
                                                                  .box = {64, 64, 1, 1, 1},
                                                                  .swizzle_bytes = 128,
                                                                  .l2_promotion_bytes = 256});
  const auto copies = executions_of(listing, Operation::BulkCopy, {2, 4});
  REQUIRE(copies.size() == 3);
  CHECK(copies[1].mask == 1);
  CHECK(listing.code.instructions[copies[1].instruction].opcode == "UTMALDG.2D.MULTICAST");
  CHECK(copy_of(copies[1]) ==
        BulkCopy{
            .map = 0, .coordinates = {64, 56}, .shared = 8192, .mbarrier = 16392, .multicast = 3});
  CHECK(copy_of(executions_of(listing, Operation::BulkCopy, {0, 4}).at(0)).coordinates[1] == -8);
  CHECK(executions_of(listing, Operation::BulkCopy, {3, 4}).empty());

  const KernelProfile profile = profile_of(trace.file().open_kernel(0));
  CHECK(profile.accesses.at("tma.load multicast").bytes == 6 * 8192);
  CHECK(profile.copies_by_map == std::vector<std::uint64_t>{6});
}

TEST_CASE("a pipeline's mbarriers count phases, and its last product commits") {
  using enum MbarrierAction::Kind;
  const Listing listing = list_content(kPipeline);
  const auto barriers = executions_of(listing, Operation::Mbarrier);
  REQUIRE(barriers.size() == 4);
  CHECK(barriers[0].sets[0] == strided_set(3, 16384, 8));
  CHECK(action_of(barriers[0], 1) == MbarrierAction{Init, 1});
  CHECK(barriers[2].mask == kAllLanes);
  CHECK(action_of(barriers[2]) == MbarrierAction{Wait, 0});
  CHECK(action_of(barriers[3]) == MbarrierAction{Wait, 1});
  const Listed arrival = executions_of(listing, Operation::Mbarrier, {0, 4}).at(0);
  CHECK(arrival.mask == 1);
  CHECK(action_of(arrival) == MbarrierAction{Arrive, 1, 8192});

  const auto products = executions_of(listing, Operation::WarpgroupMma);
  REQUIRE(products.size() == 6);
  CHECK_FALSE(unpack_warpgroup_mma(view_of(products[0].sets[0])).commits);
  CHECK(unpack_warpgroup_mma(view_of(products[1].sets[0])) ==
        WarpgroupMma{0x4000004000010002, 0x4000004000010202, true});
  CHECK(listing.code.instructions[products[0].instruction].opcode == "HGMMA.64x64x16.F32.BF16");
  const auto instruction_of = [&](Operation operation, WarpId warp) {
    return listing.code.instructions[executions_of(listing, operation, warp).at(0).instruction];
  };
  CHECK(instruction_of(Operation::WaitForMma, {}).pending_groups == 1);
  CHECK(instruction_of(Operation::ResizeRegisters, {0, 4}).registers == 40);
  CHECK(instruction_of(Operation::ClusterArrive, {3, 2}).pc <
        instruction_of(Operation::ClusterWait, {3, 2}).pc);
}

TEST_CASE("a commit after a repeat closes the group once") {
  const Listing listing =
      list_content("repeat 2\nrepeat 2\nwgmma 64x8x32 a registers b 0\nend\nend\nwgmma.commit");
  std::string flags;
  for (const Listed& each : listing.executions) {
    const WarpgroupMma product = unpack_warpgroup_mma(view_of(each.sets[0]));
    flags += std::to_string(product.commits) + (product.a ? "s" : "r");
  }
  CHECK(flags == "0r0r0r1r");
  CHECK(listing.at(0).opcode == "QGMMA.64x8x32.F32.E4M3.E4M3");
  CHECK(list_content("wgmma.fence").at(0).opcode == "WARPGROUP.ARRIVE");
  const Listing long_one = list_content(repeated("wgmma m64n8k8 b 0\nwgmma.commit\n", 4100));
  CHECK(unpack_warpgroup_mma(view_of(long_one.executions.at(4095).sets[0])).commits);
}

TEST_CASE("a repeated cluster.sync arrives and waits in turn") {
  const Listing listing = list_content("cluster.sync repeat 3");
  REQUIRE(listing.executions.size() == 6);
  CHECK(listing.at(4).operation == Operation::ClusterArrive);
  CHECK(listing.at(5).operation == Operation::ClusterWait);
}

TEST_CASE("a peer is named by its rank, and a block's own rank is no peer") {
  const Trace trace = open_content(
      "kernel k grid 4,2 cluster 2,2 block 32\n"
      "load shared 4*lane + 256*cluster peer 3\nst.async 64 bytes 16 mbarrier 8 peer rank ^ 1\n"
      "mbarrier.arrive 8 peer lane lanes 0-3\n"
      "cluster.copy 1KiB peer 0 bytes 512 from 2KiB mbarrier 8\n");
  const Listing listing = list_kernel(trace.file());
  const auto of_rank_2 = [&](Operation operation) {
    return executions_of(listing, operation, {6, 0}).at(0);
  };
  CHECK(listing.at(0).space == Space::Cluster);
  CHECK(of_rank_2(Operation::Load).sets[0] == strided_set(kAllLanes, 0x4000100, 4));
  CHECK(executions_of(listing, Operation::Load, {7, 0}).at(0).sets[0].addresses[1] == 260);
  CHECK(of_rank_2(Operation::AsyncStore).sets ==
        std::vector{strided_set(kAllLanes, 0x4000040, 16), strided_set(kAllLanes, 0x4000008, 0)});
  CHECK(of_rank_2(Operation::Mbarrier).sets[0] ==
        ListedSet{15, {0x1000008, 0x2000008, 8, 0x4000008}});
  CHECK(copy_of(of_rank_2(Operation::BulkCopy)) == BulkCopy{.kind = BulkCopy::Kind::ClusterStore,
                                                            .address = 0x1000400,
                                                            .bytes = 512,
                                                            .shared = 2048,
                                                            .mbarrier = 0x1000008});
  text_after_round_trip(trace);
}

TEST_CASE("each kind of copy and of mbarrier action has words, in which it is also converted") {
  const std::vector<std::string> actions{
      "tma.load map0 at=0,-1,-1,2 offsets=2,1 to=0x400 mbarrier=0x8 hint=evict_last",
      "tma.store map1 at=32 from=0x0",
      "tma.reduce map1 at=0 from=0x80 hint=evict_first",
      "tma.prefetch map1 at=64",
      "tma.load 0x1000 bytes=4096 to=0x0 mbarrier=0x0",
      "tma.store 0x2000 bytes=16 from=0x10",
      "mbarrier.init 0x8 count=128",
      "mbarrier.arrive 0x8 count=0 bytes=-16",
      "mbarrier.arrive_drop 0x8",
      "mbarrier.arrive_after_copies 0x8",
      "mbarrier.test 0x8 phase=1",
      "mbarrier.inval 0x8"};
  const std::string maps =
      "map map0 0x100000 bytes=2 sizes=64,14,14,8 strides=128,2048,32768 box=64,512 "
      "element_strides=1,2,2,1 im2col lower=-1,-1 upper=-1,-1 swizzle=128\n"
      "map map1 0x200000 bytes=4 sizes=4096 box=32\n";
  const std::string text = text_after_round_trip(open_content(maps + join(actions, "\n")));
  CHECK_THAT(text, contains("version 3\n") && contains(maps));
  for (const std::string& action : actions) {
    CHECK_THAT(text, contains(" " + action + " "));
  }
  CHECK_THAT(text_after_round_trip(open_content(kPipeline)), contains("cluster=2,1,1"));
  CHECK_THAT(text_after_round_trip(open_content("let n = 4\nload n if lane % 2")),
             contains("version 1\n") && contains("mask=aaaaaaaa"));
}

TEST_CASE("text holds arguments that no action's words can say") {
  REQUIRE(rc::check([](std::uint64_t seed) {
    std::mt19937_64 dice(seed);
    Listing listing{.info = assumed_launch()};
    for (const char* opcode : {"UBLKCP.S.G", "HGMMA.64x8x16.F32", "SYNCS.ARRIVE.TRANS64"}) {
      Instruction& instruction = listing.code.instructions.emplace_back(decode_opcode(opcode));
      promote_to_hopper_operation(instruction);
      Listed execution{.instruction = static_cast<std::uint32_t>(listing.executions.size()),
                       .mask = static_cast<LaneMask>(dice() % 3 == 0 ? 1 : dice())};
      for (unsigned count = 0; count < instruction.address_sets; ++count) {
        // Lanes 2 and 5 of a copy are its map and its multicast.
        const auto fields = static_cast<LaneMask>(dice() & dice() & ~0x24U);
        ListedSet set{.mask = instruction.address_sets == 2 ? execution.mask : fields};
        for (const unsigned lane : SetBits(set.mask)) {
          set.addresses[lane] = dice() % 3;
        }
        execution.sets.push_back(set);
      }
      listing.executions.push_back(execution);
    }
    TraceWriter writer;
    write_kernel(writer, listing);
    text_after_round_trip(Trace(writer.finish()));
  }));
}

TEST_CASE("reading a whole kernel finds arguments that are out of range") {
  const auto fault_of = [](const BulkCopy& copy) {
    TraceWriter trace;
    KernelWriter kernel(trace, assumed_launch());
    Instruction instruction = decode_opcode("UTMALDG.2D");
    promote_to_hopper_operation(instruction);
    LaneArray lanes;
    const LaneAddresses set = pack(copy, lanes);
    kernel.append({}, kernel.add_instruction(instruction), 1, {&set, 1});
    kernel.finish();
    return profile_of(trace.finish()->open_kernel(0));
  };
  CHECK(fault_of({.bytes = 1 << 20}).accesses.at("bulk.load").bytes == 1 << 20);
  CHECK_THROWS_WITH(fault_of({.bytes = (1 << 20) + 1}), contains("at most 1048576 bytes"));
  CHECK_THROWS_WITH(fault_of({.map = 0}), contains("warp 0 of block 0, 'UTMALDG.2D' at pc 0x0: "
                                                   "there is no tensor map 0"));
  CHECK_THROWS_WITH(fault_of({.kind = BulkCopy::Kind{6}}), contains("kind or L2 hint is unknown"));
  CHECK_THROWS_WITH(fault_of({.mbarrier = 0x2000000}), contains("no rank 1 in a cluster of 1"));
}

TEST_CASE("a descriptor's fields survive encoding") {
  for (const std::uint8_t swizzle : std::to_array<std::uint8_t>({0, 32, 64, 128})) {
    const MatrixDescriptor descriptor{0x3fff0, 4096, 1024, swizzle};
    CHECK(MatrixDescriptor::decode(descriptor.encoded()) == descriptor);
  }
}

TEST_CASE("a mistake in a pipeline is named with its line") {
  const std::string map = "map a 0x1000 sizes 64,64 box 8,8\n";
  check_errors({
      {"kernel k grid 3 cluster 2", "input:1: a grid of 3 x 1 x 1 cannot be divided"},
      {"kernel k cluster 32", "from 1 to 16 blocks"},
      {"map 0x1000 sizes 4 box 4", "expected the map's name"},
      {"map a 0x1000 sizes 64,64", "needs 'sizes' and 'box'"},
      {"map a 0x1000 sizes 64,64 box 8", "'box' takes 2 numbers, not 1"},
      {"map a 0x1000 sizes 64 box 512", "from 1 to 256 elements"},
      {"map a 0x1000 sizes -64 box 8", "-64 is out of range for 'sizes'"},
      {"map a 0x1000 sizes 64 box 8 swizle 32", "did you mean 'swizzle'"},
      {map + map, "input:2: this kernel already has a map 'a'"},
      {map + "tma.load b at 0,0 to 0 mbarrier 8", "input:2: 'b' is not a tensor map"},
      {map + "tma.load a at 0 to 0 mbarrier 8", "2 dimensions, but 'at' has 1 coordinate"},
      {map + "tma.load a at 0,0 to 0", "needs 'mbarrier'"},
      {map + "tma.store a at 0,0 to 0", "does not take 'to'"},
      {map + "tma.store a at 0,0 from 0 offsets 1", "takes 0 filter offsets, not 1"},
      {map + "tma.prefetch a at 0,0 lanes 0-3", "one lane issues a copy"},
      {map + "tma.prefetch a at 0,1<<31", "'at' is from -2147483648 to 2147483647"},
      {"bulk.load 0 bytes 2MiB to 0 mbarrier 8", "'bytes' is from 0 to 1048576, not 2097152"},
      {"bulk.load 0 bytes 16 to 0x10000000 mbarrier 8", "a shared address is from 0 to 0xffffff"},
      {"bulk.load 0 bytes 16 to 0 mbarrier 8 multicast 3", "no rank 1 in a cluster of 1 block"},
      {"bulk.prefetch 0 bytes 16 hint evict_frist", "did you mean 'evict_first'"},
      {"tma.lod 0", "did you mean 'tma.load'"},
      {"mbarrier 8 to 1", "expected an action"},
      {"mbarrier.wait 8", "'mbarrier.wait' needs 'phase'"},
      {"mbarrier.wait 8 phase 0 peer 1", "does not take 'peer'"},
      {"mbarrier.init 8 count 1 count 2", "'count' is given twice"},
      {"kernel k cluster 2\nload shared 0 peer rank + 1",
       "input:2: in warp 0 of block 1, there is no peer 2 in a cluster of 2 blocks"},
      {"load 0 peer 1", "'peer' is for an access to shared memory"},
      {"st.async 0", "then 'mbarrier'"},
      {"wgmma a 0 b 0", "needs a shape"},
      {"wgmma m64n100k16 b 0", "a multiple of 8"},
      {"wgmma m64n8k16 fp8 b 0", "K spans 32 bytes"},
      {"wgmma m64n8k16 a 0", "for 'b'"},
      {"compute\nwgmma.commit", "input:2: 'wgmma.commit' comes straight after"},
      {"setmaxnreg 100", "a multiple of 8 from 24 to 256"},
      {"define 0 exit\nrun 0 mbarrier.inval 8", "cannot execute 'EXIT'"},
      {"let n = 4 096", "expected the end of the line, not '096'"},
      {"let stride = 4", "already has a meaning"},
      {"let n = lane\ncompute n", "only a constant can stand here"},
      {"repeat 2\nlet n = 1\nend\nload 4*n", "input:4: 'n' is not a number"},
      {"let n = 1\n" + repeated("let n = n + n\n", 12), "over 1000 operands"},
  });
}

}  // namespace
}  // namespace gpusim
