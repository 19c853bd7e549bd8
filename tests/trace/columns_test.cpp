// Other tools' tables of addresses, and --columns.

#include <fmt/core.h>
#include <rapidcheck.h>

#include "base/text.hpp"
#include "opening.hpp"
#include "support/catch.hpp"

namespace gpusim {
namespace {

/// Each access of one thread, as "R1000/4" with a hexadecimal address.
std::string accesses_in(const std::string& content,
                        const std::optional<std::string>& columns = {}) {
  const Listing listing = list_content(content, {.lanes = 1, .warps = 1, .columns = columns});
  std::vector<std::string> accesses;
  for (std::size_t place = 0; place < listing.executions.size(); ++place) {
    const Instruction& instruction = listing.at(place);
    accesses.push_back(fmt::format("{}{:x}/{}",
                                   instruction.operation == Operation::Store ? 'W' : 'R',
                                   listing.address(place, 0), instruction.bytes));
  }
  return join(accesses, " ");
}

std::string notes_on(const std::string& content) {
  return text_of(open_content(content).notes());
}

TEST_CASE("lackey's addresses are hexadecimal, and M is a load and a store") {
  CHECK(accesses_in(" L 20,4\n S 40,8\n") == "R20/4 W40/8");
  const std::string log =
      "==71== Lackey, an example Valgrind tool\n==71== \nI  04001100,3\n M 1000,2\nI  04001103,5\n"
      " S 2000,10\n L 3000,64\n==71== Exit code: 0\n";
  CHECK(accesses_in(log) == "R1000/2 W1000/2 W2000/8 W2008/2 R3000/32 R3020/32");
  CHECK_THAT(notes_on(log), contains("left out: 2 lines") && contains("accesses: 2 lines"));
  CHECK(list_content(" M 10,4\n M 14,4\n").executions.size() == 2);
  CHECK(accesses_in(" L 20,4\n", "op,address:dec,bytes") == "R14/4");
  check_errors({{" L 20,4\n L 4g,4\n", "input:2: expected a hexadecimal address"},
                {"I  04001100,3\n", "has no kernel"}});
}

TEST_CASE("pinatrace and DRAMsim3 are recognised") {
  const std::string pin = "0x401a10: W 0x7ffc1000\n0x401a14: R (nil)\n#eof\n";
  CHECK(accesses_in(pin) == "W7ffc1000/4 R0/4");
  CHECK(list_content(pin).at(1).pc == 0x401a14);
  CHECK(accesses_in("#\n# Trace\n#\n0x401a10: W 0x7ffc1000  8  0x5\n0x401a14: R 0x100  2\n") ==
        "W7ffc1000/8 R100/2");
  CHECK(accesses_in("0x10: R 0x8\n") == "R10/8");
  CHECK(accesses_in("0x3000 READ 8\n4000 WRITE 97\n0x5000 P_MEM_WR 410\n") ==
        "R3000/4 W4000/4 W5000/4");
  CHECK(accesses_in("0x3000 READ 8\n0x4000 WRITE 2\n") == "R3000/8 W4000/2");
}

TEST_CASE("a float is an address only if it has all of its digits") {
  CHECK(accesses_in("4.096000000000000000e+03\n1.407374883553280000e+14\n16.000000\n0E+00") ==
        "R1000/4 R800000000000/4 R10/4 R0/4");
  const Listing threads =
      list_content("# thread address\n1.0000e+00 4.1000e+03\n0.0000e+00 4.0960e+03");
  CHECK(threads.executions.at(0).sets[0] == strided_set(3, 4096, 4));
  check_errors({{"1.40737E+14\n", "has lost digits"},
                {"4.0965e+03\n", "has a fraction"},
                {"9.223372036854775808e+18\n", "has lost digits"},
                {"4.000\n", "expected a decimal or 0x address"},
                {"4096.5\n", "expected a decimal or 0x address"}});
}

TEST_CASE("where a table can be read in two ways, the --columns for each are given") {
  CHECK_THAT(notes_on("R 1000\nW 2000\n"),
             contains("--columns op,address:dec") && contains("--columns op,address:hex"));
  CHECK_THAT(notes_on("n,addr\n1,1000\n"), contains("--columns _,address:hex"));
  CHECK_THAT(notes_on("0x10 READ 2\n0x20 READ 8\n"), contains("--columns address,op,cycle"));
  CHECK_THAT(error_from("tid,where\n0,0x40\n"), contains("input:1: the heading names no address") &&
                                                    contains("--columns thread,address"));
  CHECK(notes_on("R 0x1000\n").empty());
  CHECK_THAT(error_from("0 1000\n1 2000\n"),
             contains("--columns op:0=R:1=W:2=I,address:hex (Dinero's)") &&
                 contains("--columns thread,address") && !contains("is_write"));
  CHECK_THAT(error_from("0x10 READ 64\n0x50 READ 64\n"),
             contains("--columns address,op,bytes") && contains("--columns address,op,cycle"));
  CHECK_THAT(error_from("0x401a10 W 0x7ffc1000\n"), contains("--columns pc,op,address"));
  CHECK_THAT(error_from(repeated("1000\n", 20000) + "10a0\n"), contains("--columns address:hex"));
  CHECK_THAT(error_from("addr\n" + repeated("1000\n", 20000) + "10a0\n"),
             contains("--columns address:hex"));
}

TEST_CASE("--columns reads a table of any form") {
  CHECK(accesses_in("2 400\n0 1000\n1 2000 a comment\n", "op:0=R:1=W:2=I,address:hex,...") ==
        "R1000/4 W2000/4");
  CHECK(accesses_in("3 64\n0 128 256\n", "_,address,write_address") == "R40/4 R80/4 W100/4");
  CHECK(accesses_in("t=5 op=STS.64 addr=70\n", "_,time,_,op,_,address:hex") == "W70/8");
  CHECK(accesses_in("My run\nwhere,what,x\n10,,W\n", "address:hex,_,op") == "W10/4");
  CHECK(accesses_in("Address (hex),size\n10,8\n") == "R10/8");
  CHECK(accesses_in("address,size\n10,8\n", "address:hex, _") == "R10/4");
  CHECK_THAT(text_of(open_content("kernel k\nload 4", {.columns = "address"}).notes()),
             contains("were not used"));
  CHECK_THAT(error_from("1g 4\n16 4\n", {.columns = "address,bytes"}), contains("input:1:"));
  CHECK_THAT(error_from("16 4 4\n", {.columns = "address,bytes"}), contains("expected 2 cells"));
  for (const auto& [columns, message] : std::vector<std::pair<std::string, std::string>>{
           {"op,adress", "did you mean 'address'"},
           {"op", "must name an address"},
           {"", "must name an address"},
           {"address,addr", "'addr' twice"},
           {"address:oct", "'hex' or 'dec'"},
           {"address,op:0=jump", "as in 'op:0=R:1=W'"}}) {
    CHECK_THROWS_WITH(open_content("16", {.columns = columns}), contains(message));
  }
}

TEST_CASE("any order, base and separator of columns gives the same accesses") {
  REQUIRE(rc::check([](std::uint64_t seed) {
    std::mt19937_64 dice(seed);
    const bool is_hex = dice() % 2 == 0;
    const std::string separator = std::array{",", ";", "\t", "  ", " | ", ": "}[dice() % 6];
    std::array<std::size_t, 4> order{0, 1, 2, 3};
    std::shuffle(order.begin(), order.end(), dice);
    const auto line_of = [&](const std::array<std::string, 4>& cells, const std::string& between) {
      return join({cells[order[0]], cells[order[1]], cells[order[2]], cells[order[3]]}, between);
    };
    const auto spelt = [&](std::uint64_t number) {
      return is_hex ? fmt::format("{:x}", number) : fmt::format("{:.18e}", double(number));
    };
    std::string table;
    std::vector<std::string> expected;
    for (std::uint64_t rows = 1 + dice() % 20; rows > 0; --rows) {
      const Address address = dice() >> (12 + dice() % 50);
      const std::uint64_t writes = dice() % 2;
      const unsigned bytes = 1U << dice() % 6;
      table +=
          line_of({spelt(address), spelt(writes), spelt(bytes), spelt(rows)}, separator) + "\n";
      expected.push_back(fmt::format("{}{:x}/{}", "RW"[writes], address, bytes));
    }
    const std::string base = is_hex ? ":hex" : ":dec";
    const std::string columns = line_of({"address" + base, "op:0=R:1=W", "bytes" + base, "_"}, ",");
    RC_ASSERT(accesses_in(table, columns) == join(expected, " "));
  }));
}

}  // namespace
}  // namespace gpusim
