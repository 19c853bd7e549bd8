#include <rapidcheck.h>

#include <random>
#include <sstream>

#include "opening.hpp"
#include "support/catch.hpp"

namespace gpusim {
namespace {

std::string launch_line(int id, const std::string& name, int threads = 64) {
  return "MEMTRACE: CTX 0x1 - LAUNCH - Kernel pc 0x2 - Kernel name " + name + " - grid launch id " +
         std::to_string(id) + " - grid size 2,2,1 - block size " + std::to_string(threads) +
         ",1,1 - nregs 12 - shmem 128 - cuda stream id 0\n";
}

std::string record_line(int id, const std::string& place, const std::string& opcode,
                        const ListedSet& set) {
  std::ostringstream line;
  line << "MEMTRACE: CTX 0x1 - grid_launch_id " << id << " - " << place << " - " << opcode << " - "
       << std::hex;
  for (const Address address : set.addresses) {
    line << "0x" << address << " ";
  }
  return line.str() + "\n";
}

TEST_CASE("an NVBit log is read from among a program's output") {
  const int lead = GENERATE(0, 1);
  const ListedSet half = strided_set(0xffff, 0x7000, 8);
  const ListedSet offsets = strided_set(kAllLanes, 0, 16);
  const Trace trace = open_content(
      repeated("Epoch done\n", lead * 20000) + launch_line(lead, "f<1 - 2>(int)") + "glued\xff" +
      record_line(0, "CTA 1,1,0 - warp 37", "LDG.E.64", half) + launch_line(lead + 1, "quiet") +
      record_line(0, "CTA 1,1,0 - warp 5 - pc 16", "STS.128", offsets) +
      launch_line(lead + 2, "g") + record_line(2, "CTA 0,0,0 - warp 9", "LDGSTS.E.128", offsets) +
      record_line(2, "CTA 0,0,0 - warp 9", "LDGSTS.E.128", half) + "done\n");
  REQUIRE(trace.kernels().size() == 3);
  const Listing first = list_kernel(trace.file());
  CHECK(first.info.name == "f<1 - 2>(int)");
  CHECK(first.info.shared_bytes == 128);
  CHECK(first.executions ==
        std::vector<Listed>{{{3, 0}, 1, kAllLanes, {offsets}}, {{3, 1}, 0, 0xffff, {half}}});
  CHECK(trace.kernels()[1].warp_instructions == 0);
  CHECK(list_kernel(trace.file(), 2).executions.at(0).sets == std::vector{half, offsets});
  CHECK_THAT(text_of(trace.notes()), contains("timing assumes"));
}

TEST_CASE("an NVBit log needs no LAUNCH line, but each record must be whole") {
  const std::string record = record_line(0, "CTA 7,3,0 - warp 5", "LDG.E", strided_set(1, 64, 0));
  const Listing listing = list_content(record + record_line(0, "CTA 1,0,0 - warp 5", "STG.E", {}));
  CHECK(listing.info.grid == Dim3{2});
  CHECK_THAT(text_of(listing.info.notes), contains("no LAUNCH line"));
  check_errors(
      {{record + record.substr(0, record.size() - 9), "input:2: the line is cut off"},
       {record + record.substr(0, 22), "input:2: the record has no 'grid_launch_id'"},
       {launch_line(0, "f") + record, "input:2: block 7,3,0 is outside the grid"},
       {launch_line(0, "f") + "0x3f800000,0x7000\n", "no record of an access"},
       {record_line(0, "CTA 0,0,0 - warp 0", "LDGSTS", {}), "input:1: the log is cut off"}});
}

TEST_CASE("mem_trace's verbose lines are passed over") {
  const std::string log =
      launch_line(0, "f") + record_line(0, "CTA 0,0,0 - warp 0", "LDG.E", strided_set(1, 64, 0));
  CHECK(list_content("MEMTRACE: STARTING CONTEXT 0x1\n"
                     "MEMTRACE: CTX 0x1, Inspecting CUfunction 0x2 name f at address 0x10\n"
                     "Instr 0 @ 0x0 (0) - LDG.E R2, [R2] ;\n" +
                     log + "MEMTRACE: TERMINATING CONTEXT 0x1\n")
            .executions == list_content(log).executions);
}

TEST_CASE("a block's partial warp is told by its lanes, whatever its slot") {
  const ListedSet whole = strided_set(kAllLanes, 128, 128);
  const ListedSet part = strided_set(0xff, 4096, 128);
  const Listing listing =
      list_content(launch_line(0, "f", 40) + record_line(0, "CTA 0,0,0 - warp 2", "LDS", part) +
                   record_line(0, "CTA 0,0,0 - warp 9", "LDS", whole));
  CHECK(listing.executions ==
        std::vector<Listed>{{{0, 0}, 0, kAllLanes, {whole}}, {{0, 1}, 0, 0xff, {part}}});
}

TEST_CASE("LAUNCH lines are matched in a log whose start was cut away") {
  const std::string record = record_line(5, "CTA 0,0,0 - warp 0", "LDG", strided_set(1, 64, 0));
  const Trace trace = open_content(launch_line(5, "f") + launch_line(6, "g") + record);
  CHECK(trace.kernels().at(0).warp_instructions == 1);
}

TEST_CASE("only the order of each warp's own records matters") {
  REQUIRE(rc::check([](std::uint64_t seed, bool has_launch_lines) {
    std::mt19937_64 dice(seed);
    std::vector<std::vector<std::string>> printers;
    for (int launch = 0; launch < 2; ++launch) {
      printers.push_back({has_launch_lines ? launch_line(launch, "f", 40) : ""});
      for (const std::string warp : {"0,0,0 - warp 3", "0,0,0 - warp 8", "1,1,0 - warp 8"}) {
        const LaneMask lanes = warp.ends_with('3') ? 0xff : kAllLanes;
        std::generate_n(std::back_inserter(printers.emplace_back()), 1 + dice() % 4, [&] {
          return record_line(launch, "CTA " + warp, std::array{"LDS", "STG.E", "LDG.E"}[dice() % 3],
                             strided_set(lanes, dice() % 4 * 64, dice() % 3 * 4));
        });
      }
    }
    RC_ASSERT(as_text(shuffled_together(printers, dice())) ==
              as_text(shuffled_together(printers, dice())));
  }));
}

}  // namespace
}  // namespace gpusim
