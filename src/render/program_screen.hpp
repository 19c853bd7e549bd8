#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gpusim/program.hpp"
#include "gpusim/terminal.hpp"

// The totals of a whole program's kernels, copies and migrations, and their summary.
namespace gpusim {

/// The steps of one kind, added up.
struct StepTotals {
  std::string label;
  std::uint64_t count = 0;
  double bytes = 0;
  double microseconds = 0;
};

/// "Kernel", "Pinned copy to the GPU".
std::string label_of(const ProgramStep& step);
std::string label_of(Engine engine);

double percent_of_program(double microseconds, const ProgramResult& program);
/// The costliest first.
std::vector<StepTotals> totals_by_kind(const ProgramResult& program);
/// For how long no step runs, as work passes from one engine to another.
double idle_us(const ProgramResult& program);
/// How much less its steps take together than they would one after another.
double overlap_us(const ProgramResult& program);
/// The whole time, and that in kernels, in copies and in migration.
std::string describe_time(const ProgramResult& program);
/// False if the program is only kernels in one stream, so that its summary would add nothing.
bool is_more_than_its_kernels(const ProgramResult& program);

std::string program_screen(const ProgramResult& program, const Style& style);

}  // namespace gpusim
