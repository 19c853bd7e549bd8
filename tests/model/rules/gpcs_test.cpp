#include "rules/gpcs.hpp"

#include "support/catch.hpp"
#include "support/configs.hpp"

using namespace gpusim;
using namespace gpusim::test;

TEST_CASE("an H100's GPCs are whole pairs of SMs, the larger last, in both partitions alike") {
  const GpuConfig gpu = h100_with({}).gpu();
  std::vector<std::uint32_t> sizes;
  std::string partitions;
  for (std::uint32_t gpc = 0; gpc < count_gpcs(gpu); ++gpc) {
    const SmRange sms = sms_of_gpc(gpc, gpu);
    sizes.push_back(sms.count);
    partitions += std::to_string(partition_of(sms.first, gpu));
    CHECK(partition_of(sms.first + sms.count - 1, gpu) == partition_of(sms.first, gpu));
  }
  CHECK(sizes == std::vector<std::uint32_t>{16, 16, 16, 16, 16, 16, 18, 18});
  CHECK(partitions == "01101001");
}

TEST_CASE("each lone pair uses the crossbar port of a different GPC") {
  const GpuConfig gpu = h100_with({}).gpu();
  std::vector<int> sms(count_gpcs(gpu));
  for (std::uint32_t sm = 0; sm < gpu.sm.count; ++sm) {
    ++sms.at(port_of(sm, gpu));
  }
  CHECK(sms == std::vector{10, 16, 16, 18, 18, 18, 18, 18});
}

TEST_CASE("every SM is in one GPC, whatever their numbers") {
  GpuConfig gpu = h100_with({}).gpu();
  gpu.sm.count = GENERATE(1, 2, 3, 15, 17, 108, 133);
  gpu.crossbar.gpcs = GENERATE(1, 2, 7, 8, 200);
  std::uint32_t next = 0;
  for (std::uint32_t gpc = 0; gpc < count_gpcs(gpu); ++gpc) {
    const SmRange sms = sms_of_gpc(gpc, gpu);
    CHECK(sms.first == next);
    REQUIRE(sms.count > 0);
    next += sms.count;
    CHECK(gpc_of(sms.first, gpu) == gpc);
    CHECK(gpc_of(next - 1, gpu) == gpc);
  }
  CHECK(next == gpu.sm.count);
}

TEST_CASE("the lone pairs take the first clusters of two, and no larger ones") {
  const GpuConfig gpu = h100_with({}).gpu();
  const auto sizes = [&](unsigned cluster) {
    std::vector<std::uint32_t> counts;
    for (const SmRange& group : sms_for_clusters(gpu, cluster)) {
      counts.push_back(group.count);
    }
    return counts;
  };
  CHECK(sizes(2) == std::vector<std::uint32_t>{2, 2, 2, 2, 8, 16, 16, 16, 16, 16, 18, 18});
  CHECK(sizes(4) == std::vector<std::uint32_t>{8, 16, 16, 16, 16, 16, 18, 18});
}
