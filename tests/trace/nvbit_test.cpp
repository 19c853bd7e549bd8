#include <sstream>

#include "opening.hpp"
#include "support/catch.hpp"

namespace gpusim {
namespace {

std::string launch_line(int id, const std::string& name) {
  return "MEMTRACE: CTX 0x1 - LAUNCH - Kernel pc 0x2 - Kernel name " + name + " - grid launch id " +
         std::to_string(id) +
         " - grid size 2,2,1 - block size 64,1,1 - nregs 12 - shmem 128 - cuda stream id 0\n";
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
        std::vector<Listed>{{{3, 0}, 0, 0xffff, {half}}, {{3, 1}, 1, kAllLanes, {offsets}}});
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
       {record_line(1, "CTA 0,0,0 - warp 0", "LDG", {}) + record, "follows those of launch 1"}});
}

}  // namespace
}  // namespace gpusim
