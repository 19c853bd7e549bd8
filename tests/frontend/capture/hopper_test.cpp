// Hopper's asynchronous instructions in a recorded spool. The kernels are in programs/hopper.cu.
#include <algorithm>
#include <set>

#include "capture/recorded_surroundings.hpp"
#include "isa/arguments.hpp"
#include "recording.hpp"

namespace gpusim::capture {
namespace {

using Kernel = gpusim::Listing;
using Action = MbarrierAction::Kind;

constexpr Address kMatrixBytes = 256 * 256 * 4;
constexpr std::uint32_t kFullBarrier = 1024;

std::vector<Listed> with_lanes(const Kernel& kernel, std::string_view opcode) {
  std::vector<Listed> found = executions_of(kernel, opcode);
  std::erase_if(found, [](const Listed& execution) { return execution.mask == 0; });
  return found;
}

LaneAddresses first_set_of(const Listed& execution) {
  return {.mask = execution.sets.at(0).mask, .offsets = &execution.sets.at(0).addresses};
}

std::vector<BulkCopy> copies_of(const Kernel& kernel, std::string_view opcode) {
  std::vector<BulkCopy> copies;
  for (const Listed& execution : with_lanes(kernel, opcode)) {
    copies.push_back(unpack_bulk_copy(first_set_of(execution)));
  }
  return copies;
}

/// Of the first lane of each execution.
std::vector<MbarrierAction> actions_of(const Kernel& kernel, std::string_view opcode) {
  std::vector<MbarrierAction> actions;
  for (const Listed& execution : with_lanes(kernel, opcode)) {
    actions.push_back(
        unpack_mbarrier_action(execution.sets.at(1).addresses[lowest_bit(execution.mask)]));
  }
  return actions;
}

bool has_hopper_operations(const Kernel& kernel) {
  return std::ranges::any_of(kernel.code.instructions, is_hopper_operation,
                             &Instruction::operation);
}

}  // namespace

TEST_CASE("Kernels with copies, products, mbarriers and clusters are captured whole") {
  const auto trace = Recording("hopper").convert();
  REQUIRE(trace->kernels().size() == 15);
  for (const KernelInfo& kernel : trace->kernels()) {
    CAPTURE(kernel.name);
    CHECK(kernel.notes.size() == (kernel.name == "greet" ? 1 : 0));
    CHECK(std::ranges::count(kernel.notes, Note::Level::Incomplete, &Note::level) == 0);
  }
}

TEST_CASE("A tensor map is found in parameters, constants and global memory, and as it changes") {
  const auto trace = Recording("hopper").convert();
  const TensorMap first = trace->open_kernel(0).tensor_maps()[0];
  CHECK(first == TensorMap{.address = first.address,
                           .rank = 2,
                           .element_bytes = 4,
                           .sizes = {256, 256, 1, 1, 1},
                           .strides = {first.strides[0], 1024},
                           .box = {32, 8, 1, 1, 1},
                           .swizzle_bytes = 128,
                           .l2_promotion_bytes = 128});
  const auto matrices_loaded_by = [&](std::size_t index) {
    const KernelReader kernel = trace->open_kernel(index);
    std::vector<Address> matrices;
    for (const BulkCopy& copy : copies_of(list_kernel(*trace, index), "UTMALDG")) {
      matrices.push_back((kernel.tensor_maps()[copy.map.value()].address - first.address) /
                         kMatrixBytes);
    }
    return matrices;
  };
  CHECK(matrices_loaded_by(1) == std::vector<Address>{0, 0, 0, 0});
  CHECK(matrices_loaded_by(2) == std::vector<Address>{1, 1, 1, 1});
  CHECK(matrices_loaded_by(3) == std::vector<Address>{0, 0, 1, 1});
  CHECK(matrices_loaded_by(4) == std::vector<Address>{0, 1});
}

TEST_CASE("Copies have their coordinates, sizes and hints, and each spin is one wait") {
  const Recording hopper("hopper");
  const Kernel tiles = hopper.kernel("map_in_parameter");
  CHECK(copies_of(tiles, "UTMALDG").at(3) ==
        BulkCopy{.map = 0, .coordinates = {32, 8}, .mbarrier = kFullBarrier});
  CHECK(copies_of(tiles, "UTMASTG").at(1) ==
        BulkCopy{.kind = BulkCopy::Kind::Store, .map = 0, .coordinates = {128, 8}});
  CHECK(actions_of(tiles, "SYNCS.EXCH").at(0) == MbarrierAction{Action::Init, 1});
  CHECK(actions_of(tiles, "SYNCS.ARRIVE").at(0) == MbarrierAction{Action::Arrive, 1, 1024});
  const std::vector<MbarrierAction> waits = actions_of(tiles, "SYNCS.PHASECHK");
  REQUIRE(waits.size() == 8);
  for (unsigned index = 0; index < waits.size(); ++index) {
    CHECK(waits[index] == MbarrierAction{Action::Wait, index % 2});
  }

  const std::vector<BulkCopy> bulk = copies_of(hopper.kernel("bulk"), "UBLK");
  REQUIRE(bulk.size() == 3);
  const Address out = bulk[0].address;
  CHECK(bulk[0] == BulkCopy{.kind = BulkCopy::Kind::Prefetch, .address = out, .bytes = 256});
  CHECK((bulk[1].bytes == 1024 && bulk[1].hint == L2Hint::EvictFirst && bulk[1].address != 0));
  CHECK(bulk[2] == BulkCopy{.kind = BulkCopy::Kind::Reduce, .address = out, .bytes = 512});
}

TEST_CASE("Blocks that take their tiles from a counter load each tile once") {
  std::multiset<std::int32_t> rows;
  for (const BulkCopy& copy : copies_of(Recording("hopper").kernel("tile_queue"), "UTMALDG")) {
    rows.insert(copy.coordinates[1]);
  }
  CHECK(rows == std::multiset{0, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 88});
}

TEST_CASE("What a generic load reads is known in every space") {
  std::vector<std::int32_t> rows;
  for (const BulkCopy& copy : copies_of(Recording("hopper").kernel("generic_rows"), "UTMALDG")) {
    rows.push_back(copy.coordinates[1]);
  }
  // The first is the tile queue's counter, which each of four blocks passed once.
  CHECK(rows == std::vector{16, 100, 101, 16, 100, 101});
}

TEST_CASE("A wait by token has its parity, and cp.async has its arrivals") {
  const Recording hopper("hopper");
  std::vector<std::uint32_t> parities;
  for (const MbarrierAction& wait : actions_of(hopper.kernel("wait_by_token"), "SYNCS.PHASECHK")) {
    parities.push_back(wait.count);
  }
  CHECK(parities == std::vector<std::uint32_t>{0, 1, 0, 0, 1, 0});
  CHECK(actions_of(hopper.kernel("arrive_after_copies"), "ARRIVES") ==
        std::vector(2, MbarrierAction{Action::ArriveAfterCopies, 1}));
}

TEST_CASE("Lanes of one warp that wait for each other do so in an order that can end") {
  const Kernel kernel = Recording("hopper").kernel("divided_warp");
  std::string order;
  for (const Listed& each : kernel.executions) {
    const std::string& opcode = kernel.code.instructions[each.instruction].opcode;
    if (each.mask != 0 && opcode.starts_with("SYNCS.PHASECHK")) {
      order += each.mask == 1 ? "await-empty " : "await-full ";
    } else if (each.mask != 0 && opcode.starts_with("UTMALDG")) {
      order += "load ";
    }
  }
  const std::string trip = "load await-full await-empty ";
  CHECK(order == trip + trip + trip);
}

TEST_CASE("A look that precedes the warp's own copy stays a test") {
  CHECK(actions_of(Recording("hopper").kernel("early_look"), "SYNCS.PHASECHK") ==
        std::vector<MbarrierAction>{{Action::Test}, {Action::Wait, 0}});
}

TEST_CASE("A multicast to no block moves nothing") {
  const Recording hopper("hopper");
  hopper.replace_in_code("UMOV UR6, 0x30000", "UMOV UR6, 0x0");
  hopper.replace_in_code("IMAD.MOV.U32 R2, RZ, RZ, 0x400", "IMAD.MOV.U32 R2, RZ, RZ, 0x0");
  const Kernel kernel = hopper.kernel("exchange");
  CHECK(kernel.info.notes.empty());
  CHECK(copies_of(kernel, "UTMALDG").empty());
}

TEST_CASE("A generic address has the space that the launch's windows give it") {
  constexpr Address kShared = Address{0x7f1c} << 32;
  constexpr Address kLocal = 0x7f1bed000000;
  const std::array<Address, 5> words{0, 0, 0, kShared, kLocal};
  const sass::ConstantBanks banks{
      std::span(reinterpret_cast<const std::uint8_t*>(words.data()), sizeof words)};
  const Journal journal;
  const Launch launch{.info = {.grid = {2}}, .cluster = {2}};
  RecordedSurroundings surroundings(journal, launch, banks, 90);
  surroundings.start_warp({1, 0});
  CHECK(surroundings.space_of(kShared + 0x400) == Space::Cluster);
  CHECK(surroundings.space_of(kShared + 0x1000400) == Space::Shared);
  CHECK(surroundings.space_of(kLocal + 0xfffb00) == Space::Local);
  CHECK(surroundings.space_of(kLocal - 8) == Space::Global);
  CHECK_THROWS_AS(RecordedSurroundings(journal, launch, banks, 100).space_of(kShared), Fault);
}

TEST_CASE("Blocks of a cluster name each other by rank") {
  const Kernel kernel = Recording("hopper").kernel("exchange");
  CHECK(kernel.info.cluster == Dim3{2});
  CHECK(copies_of(kernel, "UTMALDG") ==
        std::vector(2, BulkCopy{.map = 0, .mbarrier = kFullBarrier, .multicast = 3}));
  CHECK(executions_of(kernel, "UCGABAR_WAIT").size() == 16);
  for (unsigned block = 0; block < 4; ++block) {
    const auto in_other = [rank = block % 2](std::uint32_t offset) {
      return cluster_address(offset, rank ^ 1, rank);
    };
    CHECK(with_lanes(kernel, "STAS").at(block).sets ==
          std::vector{strided_set(kAllLanes, in_other(2048), 4),
                      strided_set(kAllLanes, in_other(kFullBarrier), 0)});
    CHECK(with_lanes(kernel, "SYNCS.ARRIVE.TRANS64.RED").at(block).sets.at(0) ==
          strided_set(1, in_other(kFullBarrier), 0));
    CHECK(copies_of(kernel, "UBLKCP").at(block).address == in_other(256));
    const Listed atomic = with_lanes(kernel, "ATOM").at(block);
    CHECK(kernel.code.instructions[atomic.instruction].space == Space::Cluster);
    CHECK(atomic.sets.at(0) == strided_set(kAllLanes, in_other(2048), 4));
  }
}

TEST_CASE("Products have their descriptors, and the last commits the group") {
  const std::vector<Listed> products = with_lanes(Recording("hopper").kernel("product"), "HGMMA");
  constexpr std::uint64_t kSwizzled = std::uint64_t{1} << 62 | std::uint64_t{64} << 32;
  REQUIRE(products.size() == 8);
  CHECK(unpack_warpgroup_mma(first_set_of(products[0])) ==
        WarpgroupMma{kSwizzled, kSwizzled + 512});
  CHECK(unpack_warpgroup_mma(first_set_of(products[1])) ==
        WarpgroupMma{kSwizzled + 2, kSwizzled + 514, true});
}

TEST_CASE("An mbarrier that starts in its second phase gets the arrivals of its first") {
  const Recording hopper("hopper");
  hopper.replace_in_code("USHF.L.U32 UR5, UR4, 0xb, URZ", "UMOV UR5, 0xfffff800");
  const ListedSet actions = with_lanes(hopper.kernel("bulk"), "SYNCS.EXCH").at(0).sets.at(1);
  CHECK(actions.mask == 3);
  CHECK(unpack_mbarrier_action(actions.addresses[0]) == MbarrierAction{Action::Init, 1});
  CHECK(unpack_mbarrier_action(actions.addresses[1]) == MbarrierAction{Action::Arrive, 1});
}

TEST_CASE("A kernel with any doubtful argument is incomplete, and has no wait that could hang") {
  const Recording hopper("hopper");
  std::string name;
  std::string cause;
  SECTION("a map that was not recorded") {
    constexpr std::size_t kMapRecordBytes = 36 * 8;
    const std::string events = hopper.folder().read("launch-4.events");
    hopper.folder().write("launch-4.events", events.substr(0, events.size() - kMapRecordBytes));
    name = "map_in_global";
    cause = "no tensor map was recorded at 0x";
  }
  SECTION("an unknown coordinate") {
    hopper.replace_in_code("R2UR", "R2UR.NEW");
    name = "tile_queue";
    cause = "depends on an unknown value from R2UR.NEW";
  }
  SECTION("bytes that do not add up") {
    hopper.replace_in_code("RZ, RZ, 0x140", "RZ, RZ, 0x144");
    name = "exchange";
    cause = "at 0x400 in rank 0 of block 0's cluster gets 4 bytes fewer than it expects";
  }
  SECTION("execution that the records contradict") {
    hopper.replace_in_code("[UR10+0x400], R0", "[UR10+0x408], R0");
    name = "bulk";
    cause = "another mbarrier than its record has";
  }
  const Kernel kernel = hopper.kernel(name);
  CAPTURE(text_of(kernel.info.notes));
  CHECK(has_note(kernel, Note::Level::Incomplete, cause));
  CHECK_FALSE(has_hopper_operations(kernel));
  CHECK(has_hopper_operations(hopper.kernel("product")));
}

}  // namespace gpusim::capture
