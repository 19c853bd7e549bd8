#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gpusim/program.hpp"
#include "gpusim/terminal.hpp"
#include "render/estimates.hpp"

// The totals of a whole program's kernels, copies and migrations, and their summary.
namespace gpusim {

/// The steps of one kind.
struct StepTotals {
  std::string label;
  std::uint64_t count = 0;
  double bytes = 0;
  Figure microseconds;  ///< In which any of them is under way.
  Figure sum_us;        ///< Their times added up, which is more if they overlap.
};

/// A sentence of a summary, and the word that stands before it.
struct LabelledText {
  std::string_view label;
  std::string text;
};

/// "Kernel", "Pinned copy to the GPU".
std::string label_of(const ProgramStep& step);
std::string label_of(Engine engine);

double percent_of_program(double microseconds, const ProgramResult& program);
Figure percent_of_program(const Figure& microseconds, const ProgramResult& program);
/// The costliest first.
std::vector<StepTotals> totals_by_kind(const ProgramResult& program);
/// First the whole time, with that in kernels, in copies and in migration. Then, as far as the
/// program has any: its overlap, the cost of its launches, and what became of the data it wrote.
std::vector<LabelledText> describe_program(const ProgramResult& program, const Style& style = {});
/// False if the program is a single kernel, so that its summary would add nothing.
bool is_more_than_a_kernel(const ProgramResult& program);

std::string program_screen(const ProgramResult& program, const Style& style);

}  // namespace gpusim
