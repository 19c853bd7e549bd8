#include "render/reference/derived_counters.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "gpusim/results.hpp"
#include "render/reference.hpp"
#include "support/catch.hpp"

using namespace gpusim;

TEST_CASE("A profiler's counter leads to a formula in metrics that exist") {
  for (const DerivedCounter& counter : derived_counters()) {
    for (const std::string_view word : split_words(counter.formula)) {
      INFO(word);
      CHECK((word.size() == 1 || parse_unsigned(word) ||
             std::ranges::count(kernel_metrics(), word, &MetricDefinition::key) == 1));
    }
  }
  CHECK_THAT(list_metrics("l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum", {}),
             contains("shared.load.wavefronts - shared.load.ideal_wavefronts") &&
                 contains("can be higher"));
  CHECK_THAT(list_metrics("gld_efficiency", {}), contains("global.load.ideal_sectors /"));
  CHECK_THAT(list_metrics("dram__bytes_read.avg", {}), contains("dram.read.bytes (bytes)"));
}
