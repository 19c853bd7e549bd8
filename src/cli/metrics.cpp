#include <iostream>

#include "cli/standard_output.hpp"
#include "cli/subcommands.hpp"
#include "render/reference.hpp"

namespace gpusim::cli {
namespace {

constexpr std::string_view kDescription = R"(
Defines every metric of a kernel, an instruction and an allocation, or those that mention WORD,
and names the Nsight Compute counter that each corresponds to. For another counter of Nsight
Compute or nvprof, it gives the formula in these metrics.

Examples:
  gpusim metrics wavefront
  gpusim metrics dram__bytes_read
  gpusim metrics l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum
)";

int run(const Arguments& arguments) {
  const std::string word = arguments.operands.empty() ? "" : arguments.operands.front();
  std::cout << (arguments.has("markdown") ? metrics_as_markdown()
                                          : list_metrics(word, output_style()));
  return kExitDone;
}

}  // namespace

Subcommand metrics_subcommand() {
  return {
      .name = "metrics",
      .summary = "define every metric",
      .usage = "[WORD]",
      .description = kDescription,
      .options = {{"markdown", "", "list them all as Markdown tables"}},
      .operands = {0, 1},
      .run = run,
  };
}

}  // namespace gpusim::cli
