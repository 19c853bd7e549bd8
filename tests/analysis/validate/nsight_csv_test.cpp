#include "validate/profile.hpp"

#include "base/read_text.hpp"
#include "gpusim/error.hpp"
#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

namespace gpusim {
namespace {

Profile read_text(const std::string& text) {
  const ScratchFolder folder;
  return read_profile(folder.write("ncu.csv", text));
}

double value_of(const Profile& profile, std::string_view metric, std::size_t kernel = 0) {
  return profile.kernels.at(kernel).metrics.at(metric).value;
}

/// A raw page with one counter, in one unit, and a kernel for each value.
Profile read_bytes(const std::string& unit, const std::vector<std::string>& values) {
  std::string text = "ID;Kernel Name;dram__bytes_read.sum\n;;" + unit + "\n";
  for (const std::string& value : values) {
    text += "0;copy;" + value + "\n";
  }
  return read_text(text);
}

TEST_CASE("The raw page is read from among other output") {
  const Profile profile = read_text(
      "\xEF\xBB\xBF==PROF== Connected\r\nsum = \"3, ok\r\ndone"
      R"("ID","Kernel Name","Block Size","Grid Size","CC","device__attribute_display_name",)"
      R"("gpc__cycles_elapsed.max","dram__bytes_read.sum","gpu__time_duration.sum")"
      "\r\n"
      R"("","","","","","","cycle","Kbyte","msecond")"
      "\r\n==WARNING== a, b, c, d, e, f\r\n\r\n"
      R"x("0","f<1, 2>(int, ""x"")","(32, 8, 1)","(4, 1, 1)","9.0","H100 (SXM)","5,774","1.50","0.25")x"
      "\r\n,,,,\r\n"
      R"x("1","g","(64, 1, 1)","(1, 1, 1)","9.0","H100 (SXM)","1,205,774","n/a","1")x"
      "\r\nGoodbye, all");
  REQUIRE(profile.kernels.size() == 2);
  CHECK(profile.kernels[0].name == "f<1, 2>(int, \"x\")");
  CHECK(profile.kernels[0].block.allows({32, 8}));
  CHECK(!profile.kernels[0].block.allows({256}));
  CHECK(profile.device.name == "H100 (SXM)");
  CHECK(profile.device.architecture == 90);
  CHECK(value_of(profile, "cycles") == 5774);
  CHECK(value_of(profile, "dram.read.bytes") == 1500);
  CHECK(profile.kernels[0].metrics.at("dram.read.bytes").rounding == Approx(5));
  CHECK(value_of(profile, "time_us") == 250);
  CHECK(value_of(profile, "cycles", 1) == 1205774);
  CHECK(!profile.kernels[1].metrics.contains("dram.read.bytes"));
}

TEST_CASE("The wavefronts that addresses need overrule the hardware's count, if all are there") {
  const auto stores = [](const std::string& architecture, const std::string& cells) {
    const std::string needed = "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_";
    return read_text("ID,Kernel Name,CC," + needed + "st.sum," + needed + "stsm.sum," +
                     "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum\n,,,,,\n0,f," +
                     architecture + "," + cells + "\n");
  };
  constexpr std::string_view kKey = "shared.store.wavefronts";
  CHECK(value_of(stores("9.0", "10,20,99"), kKey) == 30);
  CHECK(stores("9.0", "10,20,99").kernels[0].metrics.size() == 1);
  CHECK(stores("9.0", "10,20,99").kernels[0].upper_bounds.empty());
  CHECK(value_of(stores("8.0", "10,n/a,99"), kKey) == 10);
  CHECK(value_of(stores("9.0", "10,n/a,99"), kKey) == 99);
  CHECK(value_of(stores("9.0", "n/a,n/a,99"), kKey) == 99);
  CHECK(stores("9.0", "n/a,n/a,99").kernels[0].upper_bounds == std::vector{kKey});
}

TEST_CASE("The details page is read, and a counter's own name overrules its label") {
  const Profile profile = read_text(
      "ID,Kernel Name,Metric Name,Metric Unit,Metric Value,Rule Description\n"
      "0,f,gpc__cycles_elapsed.max,cycle,100\n"
      "0,f,Elapsed Cycles,cycle,99\n"
      "0,f,,,,\"Advice, on\ntwo lines\"\n"
      "0,f,Grid Size,,\"1,024\"\n"
      "1,f,Executed Instructions,inst,7\n"
      "1,f,dram__sectors_write.sum,sector,2\n");
  REQUIRE(profile.kernels.size() == 2);
  CHECK(value_of(profile, "cycles") == 100);
  CHECK(profile.kernels[0].grid.allows({32, 32}));
  CHECK(!profile.kernels[0].grid.allows({32}));
  CHECK(value_of(profile, "instructions", 1) == 7);
  CHECK(value_of(profile, "dram.write.bytes", 1) == 64);
}

TEST_CASE("Units may stand in the headings") {
  const Profile profile =
      read_text("ID\tFunction Name\tdram__bytes_read.sum [Mbyte]\n0\tf\t2.50 {40}\n");
  CHECK(value_of(profile, "dram.read.bytes") == 2.5e6);
}

TEST_CASE("A spreadsheet may have changed the columns' order, their case and the line ends") {
  const Profile profile =
      read_text("\"KERNEL NAME\",\"ID\",\"Elapsed\u00a0cycles\"\r,,cycle\rf,0,12\r");
  CHECK(value_of(profile, "cycles") == 12);
}

TEST_CASE("Numbers are read in any locale") {
  for (const char* text : {"2508800", "2,508,800.00", "2.508.800", "2.508.800,00", "2 508 800",
                           "2\u202f508\u202f800,0", "2'508'800", "25,08,800", "2.5088E+06"}) {
    CHECK(value_of(read_bytes("byte", {text}), "dram.read.bytes") == 2508800);
  }
  CHECK(value_of(read_bytes("byte", {"13.485"}), "dram.read.bytes") == 13485);
  CHECK(value_of(read_bytes("Kbyte", {"1.234", "2,50"}), "dram.read.bytes") == 1234000);
  CHECK(value_of(read_bytes("Kbyte", {"1.234", "2.50"}), "dram.read.bytes") == 1234);
  CHECK_THROWS_WITH(read_bytes("Kbyte", {"1.234"}), contains("could be 1.234 or 1234"));
}

TEST_CASE("A damaged CSV is refused with its line") {
  CHECK_THROWS_WITH(read_bytes("byte", {"1", "2O"}),
                    contains("ncu.csv:4: dram__bytes_read.sum: '2O' is not a number"));
  for (const char* text : {"-5", "1,23.0", "1..2", "1e999", "1e30"}) {
    CHECK_THROWS_AS(read_bytes("byte", {text}), InputError);
  }
  CHECK_THROWS_WITH(read_bytes("%", {"1"}), contains("'%' is no unit"));
  CHECK_THROWS_WITH(read_bytes("byte", {"1;2"}), contains(":3: this row has 4 cells"));
  CHECK_THROWS_WITH(read_bytes("byte", {"\"12"}), contains(":3: a quote is never closed"));
  CHECK_THROWS_WITH(read_bytes("byte", {}), contains("no kernel"));
  CHECK_THROWS_WITH(read_text("ID,Kernel Name,a__b,c__d,e__f\n0,f"),
                    contains(":2: this row has 2"));
  CHECK_THROWS_WITH(read_text("a,b\n1,2\n"), contains("not the output of ncu"));
  CHECK_THROWS_WITH(read_profile("no such.csv"), contains("No such file"));
}

TEST_CASE("Old versions name their counters otherwise, and give only the volume of a block") {
  const Profile profile = read_text(
      "ID,Kernel Name,launch__block_size,gpc__elapsed_cycles_max,dram__read_bytes\n"
      ",,,cycle,Kbyte\n"
      "0,f,\"1,024.00\",\"5,774.00\",2.18\n");
  CHECK(profile.kernels.at(0).block.allows({32, 32}));
  CHECK(!profile.kernels.at(0).block.allows({32}));
  CHECK(value_of(profile, "cycles") == 5774);
  CHECK(value_of(profile, "dram.read.bytes") == 2180);
}

}  // namespace
}  // namespace gpusim
