// Lists and tables of addresses.

#include <sstream>

#include "opening.hpp"
#include "support/catch.hpp"
#include "trace/profile.hpp"

namespace gpusim {
namespace {

TEST_CASE("a bare list is grouped into warps' accesses, and says what it assumed") {
  const Listing listing =
      list_content("R 0x100\nr 260\nW 0x200\n# note\n0x204 write\nR,0x300,8\n0x400\n");
  REQUIRE(listing.executions.size() == 4);
  CHECK(listing.executions[0].sets[0] == strided_set(3, 0x100, 4));
  CHECK(listing.executions[1].sets[0] == strided_set(3, 0x200, 4));
  CHECK(listing.at(1).operation == Operation::Store);
  CHECK(listing.at(2).bytes == 8);
  CHECK(text_of(listing.info.notes) ==
        "Assumed: each access is 4 bytes wide (--bytes); a warp makes up to 32 consecutive "
        "accesses of "
        "one kind at once (--lanes); those are dealt in turn to 1 warp (--warps); no access waits "
        "for another.\n");

  const Listing chosen = list_content("0\n8\n16\n24\n32", {.bytes = 8, .lanes = 2, .warps = 2});
  CHECK(chosen.at(0).bytes == 8);
  CHECK(chosen.address(1, 0) == 32);
  CHECK(chosen.executions.at(2).warp == WarpId{0, 1});
  CHECK(list_content("1000\n7fA0").address(0, 0) == 0x1000);
  CHECK(open_content("read 0x100\nwrite 0x200").format() == "address list");
  CHECK(open_content("read 0x100\ncompute").format() == "text");
  CHECK_THAT(text_of(open_content("load 4", {.bytes = 8}).notes()), contains("were not used"));
  CHECK_THROWS_WITH(open_content("4", {.bytes = 3}), contains("--bytes"));
}

TEST_CASE("a long list is spread over the GPU in order, and loses nothing") {
  std::ostringstream text;
  constexpr std::uint64_t kCount = 140001;
  for (std::uint64_t index = 0; index < kCount; ++index) {
    text << index * 4 << "\n";
  }
  const Trace trace = open_content(text.str(), {.lanes = 2});
  const KernelProfile::Accesses loads =
      profile_of(trace.file().open_kernel(0)).accesses.at("global load");
  CHECK(loads.lanes == kCount);
  CHECK(loads.instructions == kCount / 2 + 1);
  CHECK(trace.kernels()[0].grid == Dim3{256});
  CHECK(list_kernel(trace.file()).address(1, 0) == 2048 * 8);
}

TEST_CASE("a table's columns are found by name") {
  const std::string table =
      "Kernel,cycle,Thread ID,Type,\"Address\",size,space\n"
      "\"f<a, b>\",1,0,R,0x100,8,global\n\"f<a, b>\",2,0,W,0,4,shared\n"
      "\"f<a, b>\",3,1,R,0x108,8,global\n\"f<a, b>\",4,1,W,4,4,shared\n"
      "\"f<a, b>\",5,300,R,0x500,8,global\ng,6,0,atomic,0x600,4,global\n";
  const Trace trace = open_content(as_saved_on_windows(table));
  REQUIRE(trace.kernels().size() == 2);
  const Listing first = list_kernel(trace.file());
  CHECK(first.info.name == "f<a, b>");
  CHECK(first.executions.at(0).sets[0] == strided_set(3, 0x100, 8));
  CHECK(first.executions.at(1).sets[0] == strided_set(3, 0, 4));
  CHECK(first.at(1).space == Space::Shared);
  CHECK(first.executions.at(2).warp == WarpId{1, 1});
  CHECK(first.executions.at(2).mask == 1U << 12);
  CHECK_THAT(text_of(trace.notes()), contains("'cycle'"));

  const Listing warps = list_content("block;warp;addr;stride;is_write\n2;1;64;-2;true\n");
  CHECK(warps.executions.at(0) ==
        Listed{{2, 1}, 0, kAllLanes, {strided_set(kAllLanes, 64, Address{0} - 2)}});
  CHECK(warps.at(0).operation == Operation::Store);
}

TEST_CASE("files read the same as spreadsheets, web pages and old Macs leave them") {
  const auto expected = list_content("address,size\n64,8\n72,8\n").executions;
  for (const char* text :
       {"sep=;\naddress;size\n64;8\n;\n72;8\n", "My run\n\n,address,size\n0,64.0,8.0\n1,72.0,8.0",
        "```\naddress size\n64 8\n72 8\n```\n", "R 64 8\rR 72 8\r",
        "\"R\",\"64\",\"8\"\n\"R\",\"72\",\"8\"", "R,64.0,8.0\nR,72.0,8.0",
        "load\xc2\xa0[64 72] bytes\xc2\xa0 8"}) {
    INFO(text);
    CHECK(list_content(text).executions == expected);
  }
}

TEST_CASE("a mistake in a bare file is named with its line") {
  check_errors({{"0x10\n0x2g\n", "input:2: expected a decimal or 0x address, not '0x2g'"},
                {"R 0x10\nW\n", "input:2:"},
                {"R 0x10\nX 0x20\n", "input:2: expected 'ADDRESS' or 'R|W ADDRESS [BYTES]'"},
                {"R 0x10\nR 0x20 5\n", "input:2: a lane accesses"},
                {"1,2,3\n", "names the columns"},
                {"address,op\n#N/A,R\n8,R\n", "input:2: '#N/A' is a spreadsheet's error"},
                {"#DIV/0!\n8\n", "input:1: '#DIV/0!' is a spreadsheet's error"},
                {"address,op\n", "has no kernel"},
                {"address,op\n4,R\n8\n", "input:3: expected 2 cells"},
                {"address,op\n4,jump\n", "input:2: expected R, W"},
                {"address,lane\n4,32\n", "a lane from 0 to 31, not '32'"},
                {"address,space\n4,sharde\n", "did you mean 'shared'"}});
}

}  // namespace
}  // namespace gpusim
