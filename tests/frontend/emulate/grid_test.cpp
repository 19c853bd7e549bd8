// What concerns more than one warp: races, barriers, blocks that wait, and several cores.

#include <fstream>

#include "emulate/execute/memory.hpp"
#include "frontend/emulate/routes.hpp"

namespace gpusim {
namespace {

std::vector<std::string> kinds_of_code() {
  return has_machine_code_tools() ? std::vector<std::string>{"ptx", "sass"}
                                  : std::vector<std::string>{"ptx"};
}

/// Traces a kernel of grids.cu, which is compiled only once.
Outcome launch(const std::string& code, const std::string& options, const std::string& after = "") {
  static const ScratchFolder folder;
  static const Outcome compiled =
      run_in(folder, "gpusim trace '" + program_at("grids.cu") +
                         "' --compiler clang --code ptx --kernel own_bytes --grid 1 --block 1 "
                         "--arg 'int[1]' -o t --save-ptx k.ptx");
  INFO(compiled.err);
  REQUIRE(compiled.status == 0);
  return run_in(folder,
                "gpusim trace k.ptx -o t.txt --code " + code + " --kernel " + options + after);
}

std::string messages(const std::string& code, const std::string& options) {
  const Outcome outcome = launch(code, options + " --block 64 --arg 'int[65]=iota'");
  CHECK(outcome.status == 0);
  return outcome.err;
}

std::string values(const std::string& code, const std::string& options) {
  const Outcome outcome = launch(code, options + " --dump 1=-");
  return outcome.status == 0 ? replace_all(trim(outcome.out), "\n", " ") : outcome.err;
}

std::string marked(const std::string& mark) {
  std::ifstream source(program_at("grids.cu"));
  std::string line;
  for (int number = 1; std::getline(source, line); ++number) {
    if (line.ends_with("// " + mark)) {
      return "grids.cu:" + std::to_string(number);
    }
  }
  FAIL("no line is marked " << mark);
  return "";
}

TEST_CASE("A race in shared memory is reported with both lines, both threads and the array") {
  const std::string code = GENERATE(from_range(kinds_of_code()));
  INFO(code);
  CHECK_THAT(messages(code, "reads_too_soon --grid 1"),
             contains(marked("FILLS") + ": thread (32, 0, 0) of block (0, 0, 0) writes offset 128 "
                                        "of 'tile', which thread (31, 0, 0) reads at ") &&
                 contains(marked("REVERSES") + ", with no __syncthreads()") && !contains("'head'"));
  CHECK_THAT(launch(code, "refills_too_soon --grid 1 --block 64 --arg 'int[64]' --arg 2").err,
             contains(marked("REFILLS")) && contains(marked("SUMS")) && contains("a race"));
  CHECK_THAT(launch(code, "counts_too_soon --grid 1 --block 64 --arg 'int[64]=40'").err,
             contains(marked("COUNTS")) && contains(marked("REPORTS")) && contains("a race"));
  CHECK_THAT(messages(code, "races_in_last_block --grid 100"),
             contains("block (99, 0, 0)") && contains("a race"));
}

TEST_CASE("Accesses that are ordered, or that cannot conflict, are no race") {
  const std::string code = GENERATE(from_range(kinds_of_code()));
  const std::string kernel =
      GENERATE("own_bytes", "all_store_one_value", "adds_floats", "hands_over", "raises_flag");
  INFO(code << " " << kernel);
  CHECK_THAT(messages(code, kernel + " --grid 2"), !contains("warning"));
}

TEST_CASE("A barrier that part of a block skips is reported") {
  const std::string code = GENERATE(from_range(kinds_of_code()));
  INFO(code);
  CHECK_THAT(messages(code, "half_waits --grid 1"),
             contains(marked("HALF") + ": thread (0, 0, 0)") &&
                 contains("24 of the block's 64 threads skip, such as thread (40, 0, 0)"));
  CHECK_THAT(messages(code, "waits_apart --grid 1"), contains(marked("ONE SIDE")) &&
                                                         contains(marked("OTHER SIDE")) &&
                                                         contains("thread (32, 0, 0) skips"));
}

TEST_CASE("Blocks can wait for later ones") {
  const std::string code = GENERATE(from_range(kinds_of_code()));
  INFO(code);
  CHECK(values(code, "rotates --grid 5 --block 64 --arg 'int[5]=iota' --arg 2") == "2 3 4 0 1");
  const std::string chain = "waits_for_next_block --grid 4 --block 1 ";
  CHECK(values(code, chain + "--arg 'int[]={0,0,0,0,3}'") == "48 24 12 6 3");
  CHECK_THAT(values(code, chain + "--arg 'int[5]' --max-instructions 100000"),
             contains(marked("WAITS")) && contains("a store that no thread makes"));
}

TEST_CASE("Several cores give the values and the trace that one gives") {
  const std::string code = GENERATE(from_range(kinds_of_code()));
  const std::string kernel = GENERATE("independent", "sometimes_reads_back", "shares_words",
                                      "takes_tickets --arg @1", "writes_input_late --arg @1");
  INFO(code << " " << kernel);
  const std::string options = replace_all(kernel, " --arg @1", "") +
                              " --grid 200 --block 32 --arg 'int[6400]=iota' --dump 1=out.bin" +
                              (kernel.ends_with("@1") ? " --arg 'int[1]'" : "") + " --threads ";
  const std::string digest = " && cat out.bin t.txt | cksum";
  const Outcome alone = launch(code, options + "1", digest);
  REQUIRE(alone.status == 0);
  CHECK(launch(code, options + "5", digest).out == alone.out);
}

TEST_CASE("A kernel's malloc gives checked memory, until the heap is full") {
  const std::string code = GENERATE(from_range(kinds_of_code()));
  INFO(code);
  const std::string heap = "uses_heap --grid 1 --block 4 --arg 'int[5]' ";
  CHECK(values(code, heap + "--arg 0 --arg false") == "5 6 7 8 1");
  CHECK_THAT(values(code, heap + "--arg 1 --arg false"),
             contains(marked("FILLS BLOCK") + ": thread (3, 0, 0)") &&
                 contains("offset 16 of 'malloc at ") && contains("out of bounds"));
  CHECK_THAT(values(code, heap + "--arg 0 --arg true"),
             contains("use after free") && contains(marked("FREES")));
}

TEST_CASE("A program's buffers are packed in the trace, and apart for its kernels") {
  ptx::Memory memory(ptx::Placement::AsCudaMalloc);
  ptx::Buffer& first = memory.global.allocate("first", 1000, 1);
  const ptx::Buffer& second = memory.global.allocate("second", 1000, 1);
  CHECK(second.traced_start == first.traced_start + 1024);
  CHECK(memory.global.nearest(first.start + (1U << 31)) == &first);

  memory.global.release(first, "app.cu:3");
  const ptx::Buffer& third = memory.global.allocate("third", 600, 1);
  CHECK(third.traced_start == first.traced_start);
  CHECK(memory.global.nearest(first.start)->freed_at == "app.cu:3");
  CHECK(memory.global.used_bytes() == 1600);

  const ptx::Buffer& managed = memory.global.allocate("managed", 16, 1, true);
  CHECK(managed.traced_start >> 21 != third.traced_start >> 21);

  // Far more than have wide ranges, and one that needs several narrow ones.
  for (int count = 0; count < 2000; ++count) {
    const ptx::Buffer& buffer = memory.global.allocate("node", count == 1000 ? 200 << 20 : 16, 1);
    REQUIRE(memory.global.nearest(buffer.start) == &buffer);
    REQUIRE(memory.global.nearest(buffer.start + buffer.size + 4096) == &buffer);
    REQUIRE(buffer.start % (2 << 20) == buffer.traced_start % (2 << 20));
  }
}

}  // namespace
}  // namespace gpusim
