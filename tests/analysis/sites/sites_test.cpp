#include "sites/sites.hpp"

#include "support/catch.hpp"
#include "support/metrics_with.hpp"

using namespace gpusim;

namespace {

CodeSite load_at(const std::string& file, std::uint32_t line, std::uint32_t pc) {
  return {.opcode = "LDG",
          .space = "global",
          .source_file = file,
          .source_line = line,
          .pc = pc,
          .requests = 2,
          .sectors = {64, 8}};
}

}  // namespace

TEST_CASE("an instruction's results become a site, which adds up figure by figure") {
  const Metrics metrics = metrics_with(instruction_metrics(), {{"instructions", 12},
                                                               {"requests", 10},
                                                               {"warp_cycles", 400},
                                                               {"sectors", 3},
                                                               {"ideal_sectors", 2},
                                                               {"wavefronts", 40},
                                                               {"ideal_wavefronts", 10},
                                                               {"l2.read.sectors", 1},
                                                               {"l2.write.sectors", 2},
                                                               {"l2.atomic.sectors", 4},
                                                               {"dram.load.bytes", 64}});
  const CodeSite one =
      site_of({0x40, "@P1 LDS.64 R1, [R2]", "shared", "src/a.cu", 9, metrics}, 0.5);
  const CodeSite site = sum_by_site(std::vector{one, one}).at(0);
  CHECK(site.opcode == "LDS");
  CHECK(location_of(site) == "a.cu:9");
  CHECK(site.time_us == 400);
  CHECK(site.instructions == 24);
  CHECK(site.sectors.excess() == 2);
  CHECK(site.cost().taken == 80);
  CHECK(per_request(site.cost().ideal, site) == 1);
  CHECK(site.l2_sectors == 14);
  CHECK(site.dram_bytes == 128);
}

TEST_CASE("the copies of an access on one line are one site, listed in source order") {
  const std::vector<CodeSite> sites =
      sum_by_site(std::vector{load_at("b.cu", 3, 0x10), load_at("a.cu", 9, 0x20),
                              load_at("a.cu", 3, 0x30), load_at("a.cu", 9, 0x40)});
  REQUIRE(sites.size() == 3);
  CHECK(location_of(sites[0]) == "a.cu:3");
  CHECK(sites[1].pc == 0x20);
  CHECK(sites[1].requests == 4);
  CHECK(sites[1].cost().excess() == 112);
  CHECK(location_of(sites[2]) == "b.cu:3");
}

TEST_CASE("sites differ by opcode and by space, and by PC where the line is unknown") {
  std::vector<CodeSite> parts(3, load_at("a.cu", 16, 0x10));
  parts[1].opcode = "STG";
  parts[2].space = "shared";
  for (const std::uint32_t pc : {0x10, 0x20, 0x10}) {
    parts.push_back(load_at("a.cu", 0, pc));
  }
  const std::vector<CodeSite> sites = sum_by_site(parts);
  REQUIRE(sites.size() == 5);
  CHECK(location_of(sites[0]) == "0x0010");
  CHECK(sites[0].requests == 4);
  CHECK(sites[1].requests == 2);
}
